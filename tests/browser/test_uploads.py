"""No drop is lost, however soon it follows the last."""

from playwright.sync_api import expect

from tests.modes.making import tps, wings

# Gives the input three files in turn: the second before the server can answer, the third once the input has gone.
_HURRY = """async (input, texts) => {
    const give = number => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([texts[number]], `${number}.tps`));
        if (number == 1) return input.dispatchEvent(new DragEvent('drop', {bubbles: true, dataTransfer: transfer}));
        input.files = transfer.files;
        input.dispatchEvent(new Event('change', {bubbles: true}));
    };
    give(0);
    give(1);
    while (input.isConnected) await new Promise(requestAnimationFrame);
    give(2);
}"""


def test_files_given_to_an_uploader_that_is_being_replaced_are_kept(visit):
    tab = visit("modes?shapes.source=upload&shapes.view=export")
    tab.locator("input[type=file]").evaluate(_HURRY, [tps(wings(seed=seed)) for seed in range(3)])
    expect(tab.get_by_role("button", name="Remove all 3 files")).to_be_visible()
    expect(tab.get_by_text("More files will follow")).to_have_count(0)
