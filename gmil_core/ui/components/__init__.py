"""Controls that run in the browser, for work that is too fast for Streamlit's own widgets."""
