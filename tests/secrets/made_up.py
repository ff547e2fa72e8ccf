"""Credentials that open nothing. They are put together at run time, so that no scanner flags this repository."""

import base64
import json
import random
import string
import textwrap


def noise(length, seed="", alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(f"{seed}{length}").choices(alphabet, k=length))


def encoded(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


def key_lines(start=b"\x30\x82\x04\xa4\x02\x01\x00\x02\x82", size=400, width=64):
    """Random bytes behind the start of a real format."""
    return textwrap.wrap(encoded(start + random.Random(size).randbytes(size)), width)


def pem(lines, label="RSA PRIVATE " + "KEY"):
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----", ""])


PASSWORD = "made-Up" + "#4711"
WORD = "madeup" + "marmalade"
RANDOM = noise(40)
HEX = noise(32, alphabet="0123456789abcdef")
GITHUB = "ghp" + "_MadeUp" + noise(30)
AWS_ID = "AK" + "IAMADEUP" + noise(10, alphabet=string.ascii_uppercase)
AGE = "AGE-SECRET-" + f"KEY-{RANDOM.upper()}"
JWT = ".".join(encoded(part).rstrip("=") for part in ('{"alg":"none"}', '{"sub":"made up"}', "no signature"))
KEY_LINES = key_lines()
KEY = pem(KEY_LINES)
BASIC = encoded(f"ann:{PASSWORD}")
KUBECONFIG = (
    "apiVersion: v1\nclusters:\n- cluster:\n    server: https://k8s.example\n  name: prod\nkind: Config\n"
    f"users:\n- name: admin\n  user:\n    token: {RANDOM}\n"
)

# Each file's name, its text, and the credential in it. Nothing else is in these, so they are only listed.
SECRET_FILES = {
    ".env": (f"HOST=localhost\nDB_PASSWORD={PASSWORD}\n", PASSWORD),
    "backend/.env.production": (f'export DATABASE_URL="postgres://app:{WORD}@db/app"\n', WORD),
    "prod.env": (f"STRIPE={RANDOM}\n", RANDOM),
    ".envrc": (f"export API_TOKEN={HEX}\n", HEX),
    ".dev.vars": (f"SESSION_SECRET = {WORD}\n", WORD),
    "client_secret_12-ab.json": (
        json.dumps({"installed": {"client_id": "12-ab", "client_secret": RANDOM}}),
        RANDOM,
    ),
    "token.json": (json.dumps({"token": RANDOM, "scopes": ["mail"]}, indent=1), RANDOM),
    "credentials.csv": (f"User name,Password,Console login link\nann,{PASSWORD},https://x.example\n", PASSWORD),
    "ann_accessKeys.csv": (f"Access key ID,Secret access key\n{AWS_ID},{RANDOM}\n", RANDOM),
    "Passwords.csv": (f'name,url,username,password\nshop,https://x.example,ann,"{WORD}"\n', WORD),
    "secrets.prod.yaml": (f"database:\n  password: {WORD}\n", WORD),
    "config/secrets.yml": (f"production:\n  mailer: {HEX}\n", HEX),
    "k8s/secret.yaml": (f"apiVersion: v1\nkind: Secret\ndata:\n  dsn: {encoded(WORD)}\n", encoded(WORD)),
    ".streamlit/secrets.toml": (f'[db]\npassword = "{PASSWORD}"\n', PASSWORD),
    "terraform.tfvars": (f'region = "eu-west-1"\ndb_password = "{PASSWORD}"\n', PASSWORD),
    "terraform.tfvars.json": (json.dumps({"db_password": PASSWORD}), PASSWORD),
    "terraform.tfstate.backup": (json.dumps({"outputs": {"password": PASSWORD}}), PASSWORD),
    ".vault-token": ("hvs" + f".{RANDOM}", "hvs" + f".{RANDOM}"),
    "kubeconfig": (KUBECONFIG, RANDOM),
    "cluster-prod.yaml": (KUBECONFIG, RANDOM),
    "myproject-4f2a.json": (json.dumps({"type": "service_account", "private_key": KEY}, indent=2), KEY_LINES[2]),
    "adc.json": (json.dumps({"client_id": "1", "refresh_token": RANDOM, "type": "authorized_user"}), RANDOM),
    "deploy": (KEY, KEY_LINES[2]),
    "id_ed25519": (pem(key_lines(b"openssh-key-v1\0", width=70)), key_lines(b"openssh-key-v1\0", width=70)[2]),
    "certs/server.pem": (pem(key_lines(b"\x30\x82\x03\x00\x30", 300), "CERTIFICATE") + KEY, KEY_LINES[2]),
    "config/master.key": (HEX, HEX),
    "identity.txt": (f"# created today\n{AGE}\n", AGE),
    ".npmrc": (f"//registry.example/:_authToken={RANDOM}\n", RANDOM),
    ".yarnrc.yml": (f'npmAuthToken: "{RANDOM}"\n', RANDOM),
    ".pypirc": (f"[pypi]\nusername = ann\npassword = {WORD}\n", WORD),
    ".netrc": (f"machine x.example login ann password {WORD}\n", WORD),
    ".pgpass": (f"db:5432:app:ann:{WORD}\n", WORD),
    ".my.cnf": (f"[client]\nuser=ann\npassword={PASSWORD}\n", PASSWORD),
    ".git-credentials": (f"https://ann:{RANDOM}@git.example\n", RANDOM),
    ".docker/config.json": (json.dumps({"auths": {"x.example": {"auth": BASIC}}}), BASIC),
    ".aws/credentials": (f"[default]\naws_access_key_id = {AWS_ID}\naws_secret_access_key = {RANDOM}\n", RANDOM),
    "auth.json": (json.dumps({"http-basic": {"x.example": {"username": "ann", "password": WORD}}}), WORD),
    "android/key.properties": (f"storePassword={WORD}\nkeyAlias=upload\n", WORD),
    "local.settings.json": (json.dumps({"Values": {"Storage": f"AccountName=a;AccountKey={RANDOM};"}}), RANDOM),
    "secrets/db.txt": (f"{WORD}\n", WORD),
    "api_key.txt": (f"{HEX}\n", HEX),
    "gh": (f"{GITHUB}\n", GITHUB),
    "cookies.txt": (f"# Netscape HTTP Cookie File\n.x.example\tTRUE\t/\tTRUE\t0\tsid\t{RANDOM}\n", RANDOM),
}

# These hold settings or code too, so they are shown with the value masked.
MIXED_FILES = {
    "appsettings.json": (json.dumps({"Db": f"Server=db;User Id=sa;Password={WORD};", "Retries": 3}), WORD),
    "application.properties": (f"server.port=80\nspring.datasource.password={WORD}\n", WORD),
    "config/database.yml": (f"production:\n  pool: 5\n  password: {PASSWORD} # rotated\n", PASSWORD),
    "docker-compose.yml": (f"services:\n  db:\n    environment:\n      - POSTGRES_PASSWORD={WORD}\n", WORD),
    "wp-config.php": (f"<?php\ndefine( 'DB_PASSWORD', '{PASSWORD}' );\n", PASSWORD),
    "settings.xml": (f"<server>\n  <password>{PASSWORD}</password>\n</server>\n", PASSWORD),
    "nuget.config": (f'<add key="ClearTextPassword" value="{WORD}" />\n', WORD),
    "wg0.conf": (f"[Interface]\nPrivateKey = {RANDOM}abc=\n", RANDOM),
    ".mcp.json": (json.dumps({"mcpServers": {"x": {"env": {"BRAVE_API_KEY": RANDOM}}}}), RANDOM),
    "secrets.py": (f'OPENAI_KEY = "{RANDOM}"\n', RANDOM),
    ".env.example": (f"MAIL_PASSWORD={PASSWORD}\n", PASSWORD),
    "chart/templates/secret.yaml": (
        f"kind: Secret\nmetadata:\n  name: {{{{ .Release.Name }}}}\nstringData:\n  dsn: {WORD}\n",
        WORD,
    ),
    "tools/.envrc": (f"use flake\nexport SENTRY_AUTH_TOKEN={HEX}\n", HEX),
    "users.csv": (f"id;name;password\n1;Ann Lee;{WORD}\n", WORD),
}
