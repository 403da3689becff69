"""What the theme in .streamlit/config.toml cannot say."""

import streamlit as st

_ALWAYS = """
[data-testid="stMainBlockContainer"] { padding: 4.2rem 2.5rem 3rem; max-width: 105rem; }
[data-testid="stMainBlockContainer"] h1 { padding: 0.4rem 0 1rem; letter-spacing: -0.02em; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
[data-testid="stSidebarHeader"] { margin-bottom: 0; }
[data-testid="stSidebarUserContent"] { padding-top: 0.5rem; }
[data-testid="stLogoSpacer"], [data-testid="stHeaderActionElements"] a { display: none; }
[data-testid="stSelectbox"] input { text-overflow: ellipsis; }
.chart { color: var(--st-text-color); overflow: hidden; transition: color 1ms; }
.chart :is(.updatemenu-button, .slider-group):focus { outline: none; }
.chart :is(.updatemenu-button, .slider-group):focus-visible { outline: 2px solid var(--st-primary-color); }
@media (hover: none), (max-width: 640px) {
  /* Without a mouse the toolbar always shows, so it gets a strip of its own above the legend. */
  .chart.tools { box-sizing: content-box; padding-top: 26px; }
  .chart.tools .modebar-container { top: -28px !important; }
}
.chart:fullscreen { background: var(--st-background-color); }
.st-key-lead { margin-top: -1rem; }
.st-key-lead p { font-size: 1.12rem; opacity: 0.85; }
.st-key-next a { background: rgba(124, 112, 242, 0.14); padding: 0.45rem 1rem; }
.st-key-next a p { font-weight: 600; }
[data-testid="stPageLink"] :is(p, span) { white-space: normal; }
[data-testid="stLayoutWrapper"]:has(> [class*="st-key-unseen"]), [class*="st-key-unseen"] { display: none; }
@media (max-width: 640px) {
  [data-testid="stMainBlockContainer"] { padding: 3.8rem 1rem 2rem; }
  [data-testid="stMainBlockContainer"] h1 { font-size: 1.7rem; }
  [data-testid="stMarkdownContainer"] :is(th, td) { padding-inline: 0.35rem !important; font-size: 0.85rem; }
}
"""
_PRESENTER = """
@media (min-width: 641px) {
  html { font-size: clamp(18px, min(2.4vh, 1.3vw), 24px) !important; }
  [data-testid="stSidebar"][data-collapsed="false"] { min-width: 16.5rem !important; }
  [data-testid="stTopNavLink"] { padding: 0 6px; margin: 0; }
  [data-testid="stTopNavLink"] span, [data-testid="stTopNavLink"] p { font-size: 16px; }
}
"""


def apply(presenting: bool) -> None:
    st.html(f"<style>{_ALWAYS}{_PRESENTER if presenting else ''}</style>")
