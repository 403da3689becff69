"""Both papers, one picture at a time."""

import streamlit as st

from core.figures.storyboard import leading_label
from pages.ui import controls, link, page, scripts, state
from pages.ui.tour.bending import KOI
from pages.ui.tour.steps import STEPS, More

STEP = "tour.step"
# No formula is wider than 14 em, so at this size each fits its fold, however narrow that is.
STYLE = """<style>
@media (max-width: 640px) { .st-key-turning kbd { display: none; } }
.st-key-formula { container-type: inline-size; }
.st-key-formula .katex { font-size: min(1.21em, 7cqw); }
</style>"""
keys = list(STEPS)


def turn(steps: int) -> None:
    """Move from the step in the link, which is ahead of the one drawn if keys are pressed quickly."""
    now = keys.index(link.get(STEP)) if link.get(STEP) in keys else 0
    link.put(STEP, keys[min(max(now + steps, 0), len(keys) - 1)], keys[0])


def open_page(more: More) -> None:
    data = state.training()
    label = link.get("class") or (leading_label(data) if data.labels else "")
    for name, value in more.values.items():
        link.put(name, value.format_map({"class": label, "shapes": link.get("tour.shapes", KOI)}))
    page.switch(more.page)


page.start("Tour", heading=False)
with st.sidebar:
    key = controls.choice(
        "Step", STEP, keys, format=lambda key: f"{keys.index(key) + 1}. {STEPS[key].title}", buttons=False,
        help="Jump to any step. Page Up and Page Down turn them too, as a presenter's remote does.",
    )  # fmt: skip
number, step = keys.index(key), STEPS[key]

st.html(STYLE)
scripts.run("paging")
with st.container(horizontal=True, vertical_alignment="center", key="turning", wrap=False):
    st.progress((number + 1) / len(keys), f"Step {number + 1} of {len(keys)}")
    st.button("Back", "tour-back", on_click=turn, args=(-1,), disabled=number == 0, shortcut="PageUp")
    last = number == len(keys) - 1
    st.button("Next", "tour-next", type="primary", on_click=turn, args=(1,), disabled=last, shortcut="PageDown")
st.title(step.title, anchor=False)
st.container(key="lead").markdown(step.sentence)

if step.wide:
    picture, (task, more) = st.container(), st.columns(2, gap="medium")
else:
    picture, task = st.columns([7, 3], gap="medium")
    more = task
panel = task.container(border=True)
panel.markdown(f"**:violet[Try it.]** {step.task}")
with more:
    with st.expander("The formula", icon=":material/function:", key=f"formula-{key}"):
        st.container(key="formula").latex(step.formula)
        st.caption(step.meaning)
    label = f"More on the {step.more.page} page"
    if st.button(label, type="tertiary", icon=":material/arrow_forward:", icon_position="right"):
        open_page(step.more)
with picture, page.advice():
    step.draw(panel)

st.caption(step.source)
page.finish("Next" if last else "Leave the tour")
