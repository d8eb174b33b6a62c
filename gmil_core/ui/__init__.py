"""The Streamlit side: the only package besides the pages that imports it."""
