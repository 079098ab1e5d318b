"""What counts as a secret. In each template, § stands for the value."""

import base64
import string
import uuid

import pytest

from gitmem.rules.secrets import find_secrets

HEX = "0123456789abcdef"

PASSWORD_PLACES = [
    "The password on the replica is §.",
    "§ is the passphrase of the signing keystore.",
    "Artifactory creds are uploader / § for now.",
    "Log in with § when the console appears.",
    "I changed the password. It is now §.",
    "We agreed on § for the kiosk password.",
    "## Router password\n\n`§`",
    "| Host | Password |\n| --- | --- |\n| edge | § |",
    "| Password | `§` |",
    "name,password\nedge,§",
    "**Password:** §",
    "LDAP_BIND_PASSWORD=§ ./sync",
    '{"adminPassword": "§", "port": 1}',
    'db_pass: str = "§"',
    "<password>§</password>",
    '<add key="MailPassword" value="§"/>',
    "- name: BROKER_PASSWORD\n  value: §",
    'variable "root_password" {\n  type = string\n  default = "§"\n}',
    "ENV MAIL_PASSWORD §",
    "machine files.test login ci password §",
    'os.getenv("DB_PASSWORD", "§")',
    'pool.setPassword("§");',
    'session.get(url, auth=("ci", "§"))',
    "CREATE USER ci IDENTIFIED BY '§';",
    "Host=db;Pwd=§;Pooling=true",
    "amqp://ci:§@broker.test/jobs",
    "ci:§@tcp(db:3306)/jobs",
    "db.test:5432:jobs:ci:§",
    "mysqldump -uci -p§ jobs",
    "curl -sS \\\n  -u ci:§ https://files.test",
    "tool sync --db-password § --fast",
    "echo § | docker login --password-stdin",
    "Sign in as auditor with § on the first day.",
    "Das Kennwort des Routers ist §.",
    "路由器的密码是§",
    "Пароль роутера: §",
]
KEY_PLACES = [
    "The token for the mirror is §.",
    "Give § as the API key.",
    "MAPS_API_KEY=§",
    ":client_secret => '§'",
    "//registry.test/:_authToken=§",
    "Authorization: Bearer §",
    "Cookie: lang=en; visit=§",
    "https://files.test/a?expires=9&signature=§",
    "https://tiles.test/a?key=§&z=1",
    "https://§@git.test/a.git",
    "Call the tile API with the key §.",
    "jwt.encode(claims, '§')",
]


def found(text):
    return [text[secret.start : secret.end] for secret in find_secrets(text)]


@pytest.mark.parametrize("template", PASSWORD_PLACES)
def test_a_password_is_found_however_it_was_chosen(template, generated):
    words = ("heron", "gravel", "plum")
    for password in (generated(16), f"{words[0].title()}{1900 + 87}!", "-".join([*words, "58"])):
        assert found(template.replace("§", password)) == [password]


@pytest.mark.parametrize(
    "template", ["The turnstile takes §.", "Try §, then reboot.", "MAIL_PASSWORD=§"]
)
def test_a_password_that_meets_a_policy_needs_little_context(template):
    for password in (f"Heron{60 + 4}#plum", f"Gravel{1900 + 87}!"):
        assert found(template.replace("§", password)) == [password]


@pytest.mark.parametrize("template", KEY_PLACES)
def test_a_key_is_found_in_any_alphabet(template, generated):
    for key in (generated(36), generated(32, HEX)):
        assert found(template.replace("§", key)) == [key]


@pytest.mark.parametrize("template", PASSWORD_PLACES + KEY_PLACES)
def test_a_placeholder_passes_wherever_a_secret_would_not(template):
    for placeholder in ("<value>", "${VALUE}", "$VALUE", "your-own-value-1", "x" * 24, "changeme"):
        assert found(template.replace("§", placeholder)) == []


@pytest.mark.parametrize("template", ["§", "Try §.", "(§)", "**§**", "[§],", "a=§&b=1", "“§”"])
@pytest.mark.parametrize(("prefix", "length"), [("ghp_", 36), ("glpat-", 20), ("sk_live_", 24)])
def test_a_provider_token_is_found_in_any_punctuation(template, prefix, length, generated):
    token = prefix + generated(length)
    assert found(template.replace("§", token)) == [token]


def test_an_aws_key_id_is_found_without_its_secret(generated):
    key_id = "AKIA" + generated(16, string.ascii_uppercase + "234567")
    assert found(f"Uploads run under {key_id}.") == [key_id]


def test_a_webhook_url_is_a_secret_as_a_whole(generated):
    url = f"https://chat.test/hooks/{generated(26)}"
    assert found(f"Post to {url}.") == [url]


def test_basic_authentication_is_decoded(generated):
    encoded = base64.b64encode(f"ci:{generated(8)}".encode()).decode()
    assert found(f"Authorization: Basic {encoded}") == [encoded]


def test_a_pin_and_a_spoken_passphrase_are_found(generated):
    pin, phrase = generated(6, string.digits), " ".join(["heron", "gravel", "plum", "anvil"])
    assert found(f"The PIN for the reader is {pin}.") == [pin]
    assert found(f"The passphrase is {phrase}.") == [phrase]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n    "])
@pytest.mark.parametrize(("label", "is_secret"), [("EC PRIVATE", True), ("PUBLIC", False)])
def test_only_the_private_half_of_a_key_pair_is_a_secret(label, is_secret, newline, generated):
    lines = [f"-----BEGIN {label} KEY-----", generated(64), generated(64), generated(10) + "=="]
    block = newline.join([*lines, f"-----END {label} KEY-----"])
    assert found(f"Tokens are checked with:\n\n{block}\n") == [block] * is_secret


@pytest.mark.parametrize(
    "template",
    [
        "The password prompt broke in §.",
        "The commit that replaced the token is §.",
        "Revert § for the login bug.",
        "token_id: §",
        "Evict the cache entry with the key §.",
        "idempotency key: §",
        "cache_key = '§'",
        "nextPageToken: §",
        "Request § failed with an expired token.",
    ],
)
def test_hashes_and_identifiers_pass_near_talk_of_secrets(template, generated):
    for value in (generated(40, HEX), str(uuid.UUID(generated(32, HEX)))):
        assert found(template.replace("§", value)) == []


@pytest.mark.parametrize(
    "text",
    [
        "The password is hashed with Argon2id, never SHA-1.",
        "mutation SignIn($email: String!, $password: String!)",
        "For the login page, import { checkA11y } from the helper.",
        "The password is in the team's 1Password.",
        "The passphrase is rotated once each quarter.",
        "Password autofill is broken for Firefox128.",
        "The PIN is 6 digits; the password is 1024 bytes at most.",
        "password = request.form['password2']",
        "password: config.db2.password",
        "password_file: /run/keys/db1",
        "secret: edge-tls-2031",
        "postgres://app:app@localhost/app",
        "ssh -p 2201 ci@edge01",
        "mysql -u ci -p jobs2024",
        "The crash goes away with Ticket#20417.",
        "Call the API with OrderV2Client.",
        "The login form is blank under macOS15.",
        "arn:aws:secretsmanager:eu-west-1:111122223333:secret:jobs-Qx7Lm2",
        "Das Passwort wird mit SHA-256 gehasht.",
    ],
)
def test_talk_about_secrets_passes(text):
    assert found(text) == []
