import json


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)
