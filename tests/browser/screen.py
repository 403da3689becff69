"""What is on a page, found by Streamlit's roles and test ids alone, so that it holds for any page."""

from typing import NamedTuple

_KINDS = {
    "slider": "[data-testid=stSlider] input",
    "number": "[data-testid=stNumberInputField]",
    "list": "[data-testid=stSelectbox] input[role=combobox]",
    "several": "[data-testid=stMultiSelect] input[role=combobox]",
    "option": "[data-testid=stButtonGroup] [role=radio]",
    "switch": "[data-testid=stCheckbox] input",
    "text": "[data-testid=stTextInput] input, [data-testid=stTextArea] textarea",
    "upload": "[data-testid=stFileUploader] input:not([webkitdirectory])",
    "download": "[data-testid=stDownloadButton] button",
    "fold": "summary, [role=tab], [data-testid=stPopoverButton]",
    "remove": "[class*=st-key-remove-] [data-testid=stButton] button",
    "button": ":is([data-testid=stButton], [data-testid=stFormSubmitButton]) button, .root > button",
}
_DESCRIBE = """(elements, kinds) => {
    const layer = document.querySelector('[role=dialog]') ?? document;
    return elements.map(e => {
        const box = e.closest('[data-testid=stElementContainer]');
        const seen = (e.type == 'file' ? e.parentElement : e).checkVisibility({visibilityProperty: true});
        const label = box?.querySelector('[data-testid=stWidgetLabel] p')?.textContent ?? '';
        const kind = Object.keys(kinds).find(kind => e.matches(kinds[kind]));
        const text = e.querySelector('p')?.textContent ?? (e.tagName == 'INPUT' ? '' : e.title || 'tile');
        const value = kind == 'switch' ? String(e.checked) : e.ariaValueText ?? e.ariaChecked ?? e.value ?? '';
        return [
            kind, `${label} ${kind == 'text' ? '' : text}`.trim(),
            box?.className.match(/st-key-((control|picker)-\\S+)/)?.[1] ?? '', value,
            seen && !e.disabled && !e.closest('[inert]') && (layer == document || layer.contains(e)),
        ];
    });
}"""
_RESULT = """() => {
    const main = document.querySelector('[data-testid=stMain]');
    const texts = main.querySelectorAll(
        ['.live-words', ...['Markdown', 'Heading', 'Alert', 'Metric'].map(id => `[data-testid=st${id}]`)]);
    const sum = text => [...text].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 1e9, 0);
    const drawn = ({x, y, z, source}) => [x, y, z, source];
    const charts = main.querySelectorAll('.js-plotly-plot');
    const outside = elements => [...elements].filter(e => !e.closest('details, [role=tabpanel]'));
    return [
        ...outside(texts).map(e => e.textContent),
        ...outside(charts).map(e => `chart ${sum(JSON.stringify(e.data.map(drawn)))}`),
    ];
}"""


class Control(NamedTuple):
    kind: str
    name: str
    key: str  # the widget's key as a CSS class spells it, if the link keeps its value
    value: str
    usable: bool
    element: object


def controls(tab):
    found = tab.locator(", ".join(_KINDS.values()))
    return [Control(*row, found.nth(index)) for index, row in enumerate(found.evaluate_all(_DESCRIBE, _KINDS))]


def result(tab):
    """The page's sentences, and a checksum of each chart's points."""
    return tab.evaluate(_RESULT)
