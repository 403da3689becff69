"""The shared controls, without a browser."""

from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from pages.ui import controls, link

    names = st.session_state.names
    st.session_state.chosen = controls.choice("Class", "class", list(names), format=names.get, buttons=False, help="")
    controls.slider("Points", "points", 100, 12, 400, help="")
    link.publish()


def opened(names, **link):
    app = AppTest.from_function(page, default_timeout=90)
    app.session_state.names = names
    app.query_params.update(link)
    return app.run()


def test_every_option_can_be_chosen_even_with_an_empty_value_or_a_repeated_name():
    names = {"a": "Pond", "b": "Pond", "c": "Pond (2)", "": "All together"}
    app = opened(names)
    assert app.session_state.chosen == "a"
    assert len(set(app.selectbox[0].options)) == 4
    for option in reversed(names):
        assert app.selectbox[0].set_value(option).run().session_state.chosen == option


def test_a_widget_that_the_browser_makes_anew_starts_at_the_linked_value():
    # The browser falls back on a widget's default, and would then report that as the user's choice.
    assert list(opened({"a": "A"}).run().slider[0].proto.default) == [100]
    app = opened({"a": "A", "b": "B"}, points="30", **{"class": "b"}).run()
    assert (list(app.slider[0].proto.default), app.selectbox[0].proto.default) == ([30], 1)


def test_a_linked_choice_that_is_not_on_offer_is_dropped_with_a_message():
    app = opened({"a": "A"}, **{"class": "gone"})
    assert "not on offer" in app.toast[0].value
    assert not app.query_params
