"""--aws-sigv4, against a server on loopback that checks the signature as AWS describes it."""

import hashlib
import hmac
import json
import os
import re
import unittest
from http.server import BaseHTTPRequestHandler
from urllib.parse import quote

from binary_frames import converse, event
from harness import Case, run
from network import answering, listening

KEYS = {
    "AWS_ACCESS_KEY_ID": "MADEUPKEYID000000001",
    "AWS_SECRET_ACCESS_KEY": "made/up+secret0123456789abcdefghijklmnop",
    "AWS_SESSION_TOKEN": "made-up-session-token-0123456789",
}
SIGN = ["--aws-sigv4", "aws:amz:eu-west-1:bedrock"]
START = converse([{"messageStart": {"role": "assistant"}}])[0]
STREAM = START + event("messageStop", {"stopReason": "end_turn"})


def signed_run(*words, keys=KEYS):
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    return run(*words, env=others | keys)


def has_right_signature(request, body):
    form = r"AWS4-HMAC-SHA256 Credential=\w+/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)"
    scope, names, signature = re.fullmatch(form, request.headers["Authorization"]).groups()
    path, _, query = request.path.partition("?")
    headers = "".join(f"{name}:{request.headers[name].strip()}\n" for name in names.split(";"))
    parts = [request.command, quote(path), query, headers, names, hashlib.sha256(body).hexdigest()]
    digest = hashlib.sha256("\n".join(parts).encode()).hexdigest()
    text = "\n".join(["AWS4-HMAC-SHA256", request.headers["X-Amz-Date"], scope, digest])
    key = b"AWS4" + KEYS["AWS_SECRET_ACCESS_KEY"].encode()
    for word in [*scope.split("/"), text]:
        key = hmac.digest(key, word.encode(), "sha256")
    return scope.endswith("/eu-west-1/bedrock/aws4_request") and key.hex() == signature


class Signing(Case):
    def test_the_signature_is_right_whatever_the_models_id_holds(self):
        for path in "/model/m/x", "/model/m-v1:0/x?a=1#b", "/model/arn%3Aaws%3Aa%2Fb/x":
            for words in ["-d", "{}"], ["-H", "Accept:"]:
                with self.subTest(path), answering(200, STREAM) as (url, requests):
                    self.assertEqual(signed_run("calls", *SIGN, *words, url + path).returncode, 0)
                    ((request, body),) = requests
                    self.assertEqual(request.path, path.removesuffix("#b"))
                    self.assertTrue(has_right_signature(request, body))
                    self.assertEqual(
                        request.headers["X-Amz-Security-Token"], KEYS["AWS_SESSION_TOKEN"]
                    )

    def test_ask_signs_for_a_model(self):
        use = {"toolUse": {"toolUseId": "a", "name": "submit_result", "input": {"n": 1}}}
        reply = {"output": {"message": {"content": [use]}}, "stopReason": "tool_use"}
        words = [
            "--api",
            "bedrock",
            "--model",
            "m:0",
            "--schema",
            self.write("s.json", '{"required":["n"]}'),
        ]
        with answering(200, json.dumps(reply).encode()) as (url, requests):
            done = signed_run(
                "ask", *SIGN, *words, "--tool", "submit_result", "--prompt", "Count", url
            )
        self.assertEqual((done.stdout, done.stderr), (b'{"n":1}\n', b""))
        ((request, body),) = requests
        self.assertEqual(request.path, "/model/m%3A0/converse-stream")
        self.assertTrue(has_right_signature(request, body))
        (tool,) = json.loads(body)["toolConfig"]["tools"]
        self.assertEqual(tool["toolSpec"]["inputSchema"]["json"]["type"], "object")

    def test_no_key_reaches_a_message_or_a_recording(self):
        echo = " ".join(KEYS.values())
        failure = START + event("validationException", {"message": echo}, "exception")
        saved = self.folder / "saved.jsonl"
        for status, body in (403, f'{{"message":"{echo}"}}'.encode()), (200, failure):
            with answering(status, body) as (url, _):
                shown = signed_run("calls", *SIGN, "-d", "{}", url).stderr
                shown += signed_run("record", "-o", saved, *SIGN, "-d", "{}", url).stderr
            self.assertIn(b"***", shown)
            if status == 200:
                shown += saved.read_bytes() + run("replay", saved).stdout
                self.assertIn(b"validationException: ***", run("calls", saved).stderr)
            for key in KEYS.values():
                self.assertNotIn(key[-12:].encode(), shown)

    def test_a_redirect_to_another_port_is_not_signed(self):
        with answering(200, STREAM) as (target, requests):

            class Redirect(BaseHTTPRequestHandler):
                def do_GET(self):
                    self.send_response_only(302)
                    self.send_header("Location", target)
                    self.end_headers()

            with listening(Redirect, None) as url:
                self.assertEqual(signed_run("calls", *SIGN, url).returncode, 0)
        names = [name.lower() for name in requests[0][0].headers]
        self.assertEqual([name for name in names if name.startswith(("auth", "x-amz"))], [])

    def test_nothing_is_sent_without_the_keys(self):
        with answering(200, STREAM) as (url, requests):
            for keys in {}, KEYS | {"AWS_ACCESS_KEY_ID": "a\r\nb: c"}:
                done = signed_run("calls", *SIGN, url, keys=keys)
                self.assertEqual((done.returncode, requests), (2, []))
                self.assertIn(b"AWS_ACCESS_KEY_ID", done.stderr)


if __name__ == "__main__":
    unittest.main()
