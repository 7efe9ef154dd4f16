"""Getting files from the user."""

from pathlib import Path

import streamlit as st

from core.io import Source

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def upload(label: str, key: str, *, help: str | None = None, folder: bool = False) -> tuple[Source, ...]:
    """An uploader for files of any type, which stay in memory."""
    files = st.file_uploader(label, key=key, help=help, accept_multiple_files="directory" if folder else True)
    known = st.session_state.get(f"sources {key}", {})
    sources = {file.file_id: known.get(file.file_id) or Source(file.name, file.getvalue()) for file in files}
    st.session_state[f"sources {key}"] = sources
    return tuple(sources.values())


def local_path(label: str, key: str, *, help: str | None = None) -> Path | None:
    """A box for a path on this machine. A server that is open to the network does not offer it."""
    if st.get_option("server.address") not in _LOOPBACK:
        st.text_input(label, key=key, disabled=True, placeholder="Off, because this server is open to the network")
        return None
    text = st.text_input(label, key=key, help=help).strip().strip("\"'")
    return Path(text).expanduser() if text else None
