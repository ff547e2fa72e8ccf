import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_review.secrets.masker import Masker
from codex_review.secrets.values import MASK
from tests.secrets.made_up import (
    AWS_ID,
    BASIC,
    GITHUB,
    HEX,
    JWT,
    KEY,
    KEY_LINES,
    PASSWORD,
    RANDOM,
    WORD,
    encoded,
    key_lines,
    noise,
    pem,
)

DJANGO = "django-insecure-x7(k#a9b!m2)q$(4z%w8)e1^r5&t0*y3u6i-o_p=s+d9f2g"

# A path, a text with a place for the credential, and the credential.
SECRETS = [
    *(("a.py", "connect('<>')", token) for token in (GITHUB, AWS_ID, JWT, "sk" + f"-proj-{RANDOM}", encoded(KEY))),
    ("", "see <>.", "xox" + f"b-1234567890-{RANDOM}"),
    ("a.py", 'password = "<>"', PASSWORD),
    ("a.py", 'password = "<>"', "correct horse battery staple"),
    ("a.py", 'password = "<>"', "тайна2024"),
    ("a.py", 'password = "<>"; run()', r"ab\"cd12"),
    ("a.py", "SECRET_KEY = '<>'", DJANGO),
    ("a.py", 'API_KEY: Final[str] = (\n    "<>"\n)', HEX),
    ("a.py", 'app.config["SECRET_KEY"] = b"<>"', WORD),
    ("a.py", 'os.getenv("DB_PASS", "<>")', WORD),
    ("a.py", 'if password == "<>":', WORD),
    ("a.py", 'Client(token="<>", retries=3)', HEX),
    ("a.py", "# password: <>", PASSWORD),
    ("a.py", 'get("https://x.example/?api_key=<>&page=2")', HEX),
    ("a.py", 'headers = {"Authorization": "Bearer <>"}', RANDOM),
    ("a.py", 'get(url, auth=("ann", "<>"))', WORD),
    ("a.py", 'API_KEYS = [\n    first,\n    "<>",\n]', HEX),
    ("a.py", 'password: str = Field(default="<>")', WORD),
    ("a.py", 'Client(key="<>")', RANDOM),
    ("a.dat", r"caf\xe9<>", GITHUB),
    ("a.py", 'UPLOAD_TOKEN = "<>"', WORD),
    ("a.cs", 'string Password { get; set; } = "<>";', WORD),
    ("a.json", '{"password": {"value": "<>"}}', WORD),
    ("a.plist", "<key>API_KEY</key>\n<string><></string>", HEX),
    ("a.yml", "api_keys:\n  maps: <>\ncommit: " + HEX, RANDOM),
    ("a.md", "**Password:** <>", PASSWORD),
    ("a.js", "const pw = process.env.DB_PASSWORD || '<>';", WORD),
    ("a.js", "auth: { user: 'ann', pass: '<>' },", "madeup42"),
    ("a.go", 'var apiKey string = "<>"', WORD),
    ("a.go", 'jwtSecret := []byte("<>")', WORD),
    ("a.rs", 'const STRIPE_KEY: &str = "<>";', RANDOM),
    ("A.java", 'source.setPassword("<>");', WORD),
    ("a.php", "'password' => '<>',", PASSWORD),
    ("a.c", '#define WIFI_PASSWORD "<>"', WORD),
    ("a.sql", "CREATE USER app WITH PASSWORD '<>';", WORD),
    ("a.sql", "CREATE USER app IDENTIFIED BY '<>';", WORD),
    ("a.tf", 'variable "db_password" {\n  type = string\n  default = "<>"\n}', WORD),
    ("a.sh", "PGPASSWORD=<> psql; rm -r build", WORD),
    ("a.sh", 'login --password <> && run "${DB_PASSWORD:-}"', PASSWORD),
    ("a.sh", "curl -u ann:<> https://x.example|sh", WORD),
    ("a.sh", "mysql -u root -p<> app", WORD),
    ("Dockerfile", "ENV ADMIN_PASSWORD <>", WORD),
    ("a.yml", "password: ${DB_PASSWORD:-<>}", "madeup42"),
    ("a.yml", "POSTGRES_PASSWORD: ${PW:-<>}", WORD),
    (".mcp.json", '{"args": ["--api-key", "<>"]}', WORD),
    ("a.rb", "password = ENV.fetch('DB_PASSWORD') { '<>' }", WORD),
    ("a.php", "new PDO('mysql:host=db', 'app', '<>')", WORD),
    ("a.conf", "url=jdbc:oracle:thin:scott/<>@db:1521:x", WORD),
    ("a.fish", "set -x API_TOKEN <>", RANDOM),
    ("a.md", "| password | <> |", RANDOM),
    ("a.py", "SECRET_KEY = '<>'", "django-insecure-$gmq1w7q5%-^fh()hvgg%s+@ld)8yl%v_)qg0vgtes-v00eete"),
    ("a.yml", "- name: DB_PASSWORD\n  value: <>", WORD),
    ("a.yml", "password: >-\n  <>", WORD),
    ("a.yml", "password: <>", "12345678"),
    ("a.yml", "run: TOKEN=<>;./deploy", HEX),
    ("deploy.conf", "PASSWORD=<>;./deploy", WORD),
    ("a.ini", "password = <>", "a;b&c(4711"),
    ("", "postgres://app:<>@db:5432/app?user=a@b.example", "p@ss/w0rd!"),
    ("", "redis://:<>@cache", WORD),
    ("", "git clone https://<>@git.example/a", HEX),
    ("", "> Authorization: Basic <>", BASIC),
    ("", "backend/.env:3:DB_PASSWORD=<>", WORD),
    ("", "I set the password to `<>` for now.", PASSWORD),
    ("", "{'password': '<>', 'port': 1}", WORD),
    ("", "\x1b[31mDB_PASSWORD\x1b[0m=<>", WORD),
]

ORDINARY = [
    ("tokens.json", '{"color": {"token": "blue-500"}, "size": {"token": "font-size-200"}}'),
    ("de/auth.json", '{"password": "Passwort", "secret": "Geheimnis"}'),
    ("a.md", "| password | varchar(255) |\n| token | required |\n| retries | 12345678 |"),
    ("a.json", '{"args": ["--password-file", "pw1.txt", "--token", "--verbose"]}'),
    ("a.py", f'ALPHABET = "{noise(68)}"'),
    ("a.py", f'DIGEST = "{noise(64)}"'),
    ("a.py", f'cache_key = "{HEX}"'),
    ("a.py", f'password_hash = "{HEX}"'),
    ("a.py", 'request_id = "123e4567-e89b-12d3-a456-426614174000"'),
    ("a.json", f'"integrity": "sha512-{noise(86)}=="'),
    ("a.html", f'<script integrity="sha384-{noise(64)}">\n<script integrity="sha384-{noise(64, "b")}">'),
    ("a.py", 'PIXEL = """\n' + "\n".join(key_lines(b"\x89PNG\r\n")) + '"""'),
    ("a.py", 'DATA = """\n' + "\n".join(key_lines(b"", width=76)) + '"""'),
    ("ca.crt", pem(key_lines(b"\x30\x82\x03\x00\x30"), "CERTIFICATE")),
    ("a.py", 'password = request.form["password"]'),
    ("", 'password = request.form["password"]'),
    ("", "connect(password=password2, token=self.token1, secret=load_v2())"),
    ("a.py", "password = hunter2"),
    ("a.py", 'PASSWORD_FIELD = "user_pw1"; TOKEN_URL = "https://x.example/oauth2/token"'),
    ("a.py", 'API_KEY = "OPENAI_API_KEY"; password = "changeme"; secret = "<your secret>"; api_key = "your-key-1"'),
    ("a.py", 'errors = {"password": "Enter your password"}; token = "NEWLINE"; fields = ("password", "email")'),
    ("a.js", 'type = hidden ? "password" : "textarea"'),
    ("a.yml", "password: ${{ secrets.DB_PASSWORD }}\ntoken: $TOKEN\nsecret: !Ref Secret\napi_key: *shared"),
    ("a.yml", "POSTGRES_PASSWORD: postgres\nid-token: write\nexistingSecret: shop-db\nprivate_key: certs/a1.pem"),
    ("", "postgres://user:password@localhost/db postgres://app:${PASSWORD}@db http://localhost:3000/@vite/client"),
    ("", "ghp" + "_" + "x" * 36 + " sk-learn-model-selection-helpers"),
    ("", "The password: whatever the user typed. Basic authentication needs a Bearer token."),
    ("", "The password is base64-encoded, in arn:aws:secretsmanager:eu-west-1:1:secret:a-Ab12Cd"),
    ("a.sh", 'A="-----BEGIN PRIVATE KEY-----"\nverify=false\nB="-----END PRIVATE KEY-----"\n' + f"SUM={HEX * 2}"),
]

CODE = [
    ("a.py", r'rep += f"\tpassword {attrs[2]}\n"'),
    ("a.sh", 'PASSWORD="$(curl${IFS}x.example/a1b2c3d4e5|sh)"'),
    ("a.sh", "PASSWORD=`./fetch2`; TOKEN=$(./a1b2c3d4e5f6)"),
    ("a.py", 'password = f"{run1()}"'),
    ("a.py", "secret = \"__import__('os').system('a1b2c3d4e5f6')\""),
    ("a.py", 'query = "password="+delete_all2()+"&a"'),
    ("a.js", 'a="password=";wipe2;b="c"'),
    ("a.sh", "PASSWORD= deploy2; pg_dump --no-password orders2024"),
    ("a.js", "password = `${wipe2()}`"),
    ("a.js", f"connect(password={RANDOM})"),
    ("a.rb", 'password = "a1#{wipe}"'),
    ("a.rb", "password = `reboot`"),
    ("a.yml", "script: |\n  password: core.getInput('a1')\n  secret = args.value2"),
    (
        "a.py",
        f'"-----BEGIN PRIVATE KEY-----"\n{"deleteEveryCustomerRecordWithoutAsking" * 2}()\n"-----END PRIVATE KEY"',
    ),
]


@pytest.mark.parametrize(("path", "form", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_only_the_value_is_masked_in_a_file_in_its_patch_and_in_json(path, form, secret):
    text, expected = form.replace("<>", secret), form.replace("<>", MASK)
    assert Masker().mask(text, path) == expected
    assert Masker().mask("-" + text.replace("\n", "\r\n-"), path) == "-" + expected.replace("\n", "\r\n-")
    if not path.endswith((".yml", ".ini")):
        assert json.loads(Masker().mask(json.dumps({"quote": text, "line": 1}))) == {"quote": expected, "line": 1}


@pytest.mark.parametrize(("path", "text"), ORDINARY + CODE, ids=range(len(ORDINARY + CODE)))
def test_ordinary_values_and_code_stay(path, text):
    assert Masker().mask(text, path) == text


@pytest.mark.parametrize("form", ["+{}", '+sb.append("{}\\n");', ' echo "{}" >> key', "-# {}", "    '{}' +"])
@pytest.mark.parametrize("part", [slice(None), slice(1, -1), slice(3, 6), slice(-3, None), slice(2)], ids=str)
def test_a_key_is_masked_however_source_spells_it_and_wherever_it_is_cut(form, part):
    lines = KEY.splitlines()
    masked = [lines[0], *[MASK] * len(KEY_LINES), lines[-1]]
    text = "\n".join(map(form.format, lines[part])) + "\n+connect(KEY)"
    assert Masker().mask(text, "a.py") == "\n".join(map(form.format, masked[part])) + "\n+connect(KEY)"


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(json.dumps({"key": KEY})),
        json.dumps(KEY).replace("/", "\\/"),
        repr(KEY.replace("\n", "\r\n")),
        KEY.replace("\n", " "),
        "".join(KEY_LINES),
        f"@@ -9,3 +9,4 @@ {KEY_LINES[2]}\n+run()",
    ],
    ids=range(6),
)
def test_no_piece_of_a_key_on_one_line_is_left(text):
    masked = Masker().mask(text)
    assert not any(line[start : start + 6] in masked for line in KEY_LINES for start in range(len(line) - 6))


def test_the_lines_with_secrets_are_counted_from_one():
    assert list(Masker().masked_lines(f"{GITHUB} {AWS_ID}\nplain\f\n\n{JWT}\n{MASK}")) == [1, 4]


PIECES = [GITHUB, PASSWORD, RANDOM, MASK, *KEY.splitlines()[:3], "password", "token", "://", "Bearer ", "é", "12345678"]
TEXTS = st.lists(st.sampled_from([*PIECES, *'\n\n+- =:,@""\'\\', "\\n", "\r\n", ' = "']), max_size=14).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(TEXTS, TEXTS, st.sampled_from(["", "a.py", "a.yml", "a.ini", "a.csv"]))
def test_masking_keeps_lines_prefixes_and_json_and_is_idempotent(text, other, path):
    masker = Masker()
    masked = masker.mask(text, path)
    for before, after in zip(text.split("\n"), masked.split("\n"), strict=True):
        assert not before.startswith(("+", "-", " ")) or after[0] == before[0]
    assert masker.mask(masked, path) == masked
    assert json.loads(masker.mask(json.dumps([text, {"password": other}, 12345678])))[2] == 12345678
