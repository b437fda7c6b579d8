import random
import string

import pytest

from forage.readers.remote._privacy import carries_credential


@pytest.mark.parametrize(
    "rest",
    [
        "?token=abc",
        "?access_token=abc",
        "?a=1&apiKey=abc",
        "?API_KEY=abc",
        "?key=abc",
        "?%74oken=abc",
        "?user[password]=abc",
        "?X-Amz-Expires=60&X-Amz-Signature=abc",
        "?sv=2024&sig=abc",
        "?code=abc&state=def",
        "?PHPSESSID=abc",
        ";jsessionid=abc",
        "?next=https%3A%2F%2Fb.example%2F%3Ftoken%3Dabc",
        "?next=https%253A%252F%252Fme%253Apw%2540b.example",
        "#access_token=abc",
        "#/app?session=abc",
        "?x=0123456789abcdef0123456789abcdef",
        "p/eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.",
        "password-reset/0123456789abcdef",
        "invite/123e4567-e89b-12d3-a456-426614174000",
        "document/d/1Qx7Lm0pZt4Vb8NcR2sKd9HwYf3Ja6UeG5oTiB/edit",
    ],
)
def test_address_with_a_secret_is_recognised(rest):
    assert carries_credential(f"https://a.example/{rest}")


def test_user_name_is_a_credential():
    assert carries_credential("https://me:pw@a.example/")


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "docs/authentication/access-tokens",
        "docs/api/tokens/create-a-token-in-2026",
        "search?q=api+key&page=2",
        "?keyword=x&author=me&design=flat&monkey=1",
        "@someone/why-tokens-expire-3f2a9c1b7d4e",
        "commit/0123456789abcdef0123456789abcdef01234567",
        "api/AbstractSingletonProxyFactoryBean.html#getObjectType",
        "api/WebGL2RenderingContext/texSubImage3D",
        "api/XMLHttpRequestEventTarget",
        "wiki/List_of_HTTP_status_codes_in_RFC_9110",
        "post?utm_source=x&fbclid=IwAR2xQ7Lm0pZt4Vb8NcR2sKd9HwYf3Ja6UeG5o",
        "#/guide/getting-started",
    ],
)
def test_ordinary_address_is_not(rest):
    assert not carries_credential(f"https://a.example/{rest}")


def test_nearly_every_random_key_in_a_path_is_recognised():
    rng = random.Random(0)
    keys = ["".join(rng.choices(string.ascii_letters + string.digits + "-_", k=32)) for _ in range(1000)]
    assert sum(carries_credential(f"https://a.example/d/{key}") for key in keys) >= 970
