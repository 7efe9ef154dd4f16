"""The dashboard's page list."""

import streamlit as st

st.navigation(
    {
        "One tumour": [
            st.Page("pages/predict.py", title="Predict", icon=":material/search:", default=True),
        ],
    }
).run()
