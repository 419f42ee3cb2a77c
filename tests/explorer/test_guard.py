"""These requests go to the application in memory: the names in their headers are never contacted."""

import pytest

ADDRESSES = [
    "/",
    "/static/main.js",
    "/api/model",
    "/api/compare",
    "/api/compare.csv",
    "/api/study",
    "/api/fit",
]


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.other.example", "localhost@other.example", ""])
def test_a_foreign_host_is_refused(client, host):
    for address in ADDRESSES:
        response = client.get(address, environ_overrides={"HTTP_HOST": host})
        assert response.status_code == 403
        assert "127.0.0.1 or localhost" in response.json["error"]


@pytest.mark.parametrize("host", ["127.0.0.1:8377", "localhost:9000"])
def test_its_own_page_is_answered(client, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert {client.get(address, headers=headers).status_code for address in ADDRESSES} == {200}


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},  # Another port of this computer.
        {"Origin": "http://localhost:8888"},
        {"Origin": "null"},
    ],
)
def test_another_sites_page_can_neither_read_nor_start_work(client, headers):
    responses = [client.get(address, headers=headers) for address in ADDRESSES]
    for job in ("/api/study", "/api/fit"):
        responses += [
            client.open(job, method=verb, headers=headers) for verb in ("POST", "DELETE", "OPTIONS")
        ]
    assert {response.status_code for response in responses} == {403}
    assert not any("Access-Control-Allow-Origin" in response.headers for response in responses)
    assert "<script" not in responses[0].text
    assert client.get("/api/study").json["state"] == "idle"


@pytest.mark.parametrize("name", ["../app.py", "..%2Fapp.py", "..%5Capp.py", "%00", "app.py", "."])
def test_only_its_own_files_are_served(client, name):
    assert client.get(f"/static/{name}").status_code == 404


def test_every_response_has_the_security_policy(client):
    for address in [*ADDRESSES, "/missing", "/api/compare?k=0"]:
        policy = client.get(address).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
