"""Python's values as `--set` takes them."""

import json
import os
from collections.abc import Mapping
from typing import Any

Settings = Mapping[str, Any] | None


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def assignments(settings: Settings) -> list[str]:
    return [f"{key}={json.dumps(value, default=_plain, ensure_ascii=False)}" for key, value in (settings or {}).items()]
