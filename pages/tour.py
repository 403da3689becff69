"""Both papers, one picture at a time."""

import streamlit as st

from pages.ui import controls, link, page
from pages.ui.tour.steps import STEPS

STEP = "tour.step"
keys = list(STEPS)


def go(number: int) -> None:
    link.put(STEP, keys[number], keys[0])


page.start("Tour", heading=False)
with st.sidebar:
    key = controls.choice(
        "Step", STEP, keys, format=lambda key: f"{keys.index(key) + 1}. {STEPS[key].title}", buttons=False,
        help="Jump to any step. Page Up and Page Down turn them too, as a presenter's remote does.",
    )  # fmt: skip
number, step = keys.index(key), STEPS[key]

st.html("<style>@media (max-width: 640px) { .st-key-turning kbd { display: none; } }</style>")
with st.container(horizontal=True, vertical_alignment="center", key="turning", wrap=False):
    st.progress((number + 1) / len(keys), f"Step {number + 1} of {len(keys)}")
    st.button("Back", on_click=go, args=(number - 1,), disabled=number == 0, shortcut="PageUp")
    last = number == len(keys) - 1
    st.button("Next", type="primary", on_click=go, args=(number + 1,), disabled=last, shortcut="PageDown")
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
        st.latex(step.formula)
        st.caption(step.meaning)
    page.link(step.page, f"More on the {step.page} page")
with picture, page.advice():
    step.draw(panel)

st.caption(f"Following *{step.paper}*.")
page.finish("Next" if last else "Leave the tour")
