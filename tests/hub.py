"""Enough of the Hugging Face Hub, on loopback, for the real clients to push and load by id."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


def commit_id(repo):
    return hashlib.sha1(b"".join(name.encode() + data for name, data in sorted(repo["files"].items()))).hexdigest()


def entry(name, data):
    return {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, content, status=200, **headers):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def handle_any(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(path)
        if path in hub.static:
            return self.reply(hub.static[path])
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            asked = json.loads(body)
            kind, name = asked.get("type") or "model", f"{asked.get('organization') or 'me'}/{asked['name']}"
            private = asked.get("private", asked.get("visibility") == "private")
            hub.repos.setdefault((kind, name), {"private": private, "files": {}})
            return self.reply({"url": f"{hub.url}/{'' if kind == 'model' else kind + 's/'}{name}"})
        found = re.fullmatch(r"/(?:api/)?(?:(model|dataset|space)s/)?([^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?", path)
        repo = found and hub.repos.get((found[1] or "model", found[2]))
        if not repo or (repo["private"] and "Authorization" not in self.headers):
            return self.reply({"error": "no repo"}, 404, X_Error_Code="RepoNotFound")
        return getattr(self, (found[3] or "revision").replace("-", "_"))(repo, found[2], found[4], body)

    do_GET = do_HEAD = do_POST = handle_any

    def revision(self, repo, name, _, body):
        siblings = [{"rfilename": file} for file in repo["files"]]
        self.reply({"id": name, "sha": commit_id(repo), "private": repo["private"], "siblings": siblings})

    def tree(self, repo, name, folder, body):
        inside = {file: data for file, data in repo["files"].items() if not folder or file.startswith(folder + "/")}
        folders = {file.rpartition("/")[0] for file in inside} - {"", folder}
        if folder and not inside:
            return self.reply({}, 404, X_Error_Code="EntryNotFound")
        self.reply(
            [
                *({"type": "directory", "path": f, "oid": "0"} for f in folders),
                *(entry(*item) for item in inside.items()),
            ]
        )

    def paths_info(self, repo, name, _, body):
        self.reply([entry(file, data) for file, data in repo["files"].items() if file in unquote(body.decode())])

    def preupload(self, repo, name, _, body):
        self.reply(
            {
                "files": [
                    {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False}
                    for f in json.loads(body)["files"]
                ]
            }
        )

    def commit(self, repo, name, _, body):
        if self.server.refuse_commits:
            return self.reply({"error": "quota exceeded"}, 403)
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                repo["files"][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del repo["files"][line["value"]["path"]]
        self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{commit_id(repo)}", "commitOid": commit_id(repo)})

    def resolve(self, repo, name, file, body):
        if file not in repo["files"]:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit_id(repo))
        data, status = repo["files"][file], 200
        headers = {"ETag": f'"{hashlib.sha1(data).hexdigest()}"', "X_Repo_Commit": commit_id(repo)}
        if part := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            data, status = data[int(part[1]) : int(part[2] or len(data)) + 1], 206
        self.reply(data, status, **headers)


@contextmanager
def serve():
    hub = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    hub.url, hub.repos, hub.static, hub.requests, hub.refuse_commits = (
        f"http://127.0.0.1:{hub.server_port}",
        {},
        {},
        [],
        False,
    )
    threading.Thread(target=hub.serve_forever, daemon=True).start()
    try:
        yield hub
    finally:
        hub.shutdown()
        hub.server_close()
