"""No generated password is missed, and no word is masked."""

import json
import random
import string

import pytest

from codex_review.secrets.files import is_secret_file
from codex_review.secrets.masker import Masker
from codex_review.secrets.values import MASK

ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = [
    ALPHANUMERIC,
    ALPHANUMERIC + "!@#$%^&*",
    ALPHANUMERIC + "!@#$%^&*()-_=+",
    ALPHANUMERIC + "!#$%&()*+,-./:;<=>?@[]^_{|}~",
    ALPHANUMERIC + "+/",
    string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)",
    "0123456789abcdef",
]
FORMS = [
    ("a.py", 'DB_PASSWORD = "<>"'),
    ("a.py", "connect(user='app', password='<>')"),
    ("a.js", 'const apiKey = "<>";'),
    ("a.json", '{"password": "<>", "port": 1}'),
    ("a.yml", 'db:\n  password: "<>"'),
    ("a.yml", "db:\n  password: <>"),
    ("a.yml", "    - POSTGRES_PASSWORD=<>"),
    ("a.properties", "spring.datasource.password=<>"),
    ("a.ini", "password = <>"),
    ("a.sh", "export API_TOKEN='<>'"),
    ("a.sh", "export DB_PASSWORD=<>"),
    ("a.py", 'URL = "postgres://app:<>@db.example/app"'),
    ("a.xml", "<password><></password>"),
    ("", "DB_PASSWORD=<>"),
    ("", "  password: <>"),
]
# In these, only its look says that the value is the password, and it must be long.
LOOSE_FORMS = [
    *("password: ${DB_PASSWORD:<>}", 'env.str("SECRET_KEY", "<>")', 'USER, PASSWORD = "ann", "<>"', 'MAPS_KEY = "<>"'),
    *('page.fill("#password", "<>")', "INSERT INTO users (name, password) VALUES ('ann', '<>')", "mysql -p'<>' app"),
    *('env::var("DB_PASSWORD").unwrap_or("<>".into())', "proxy_set_header X-Api-Key <>;", '"Bearer <>"'),
    *("<db.password><></db.password>", 'DriverManager.getConnection(url, "app", "<>")', "redis-cli -a '<>'"),
    *("PASS: <>", "| Password   | `<>`   |", "set -gx DB_PASSWORD <>", 'password = f"<>"'),
]
WORDS = [
    *("AES/ECB/PKCS5Padding", "PBKDF2WithHmacSHA256", "argon2id", "OAuth2.0", "$K8S_SA_JWT", "TestS3Upload"),
    *("^9.0.2", ">=2.14.1,<3.0.0dev", "/oauth2/token", "cannot contain any spaces", "has already been taken"),
    *("パスワード(8文字以上)", "Invalid!", "Passwort*", "#login-password", "$pw$salt", "app-s3-creds", "<|im_end|>"),
    *("fucntion", "function", "undefined", "sunshine", "authentication", "unauthenticated", "currentPassword"),
    *("min:4", "required|min:8|confirmed", "new-password", "text-color-primary", "NOT_SET", "varchar(255)"),
    *("utf8mb4", "oauth2-pkce", "float32", "2024-01-01"),
    *("パスワード", "パスワードは8文字以上です", "пароль", "Подтверждение", "contraseña", "Hasło", "كلمة المرور"),
    *("Wachtwoordbevestiging", "Mot de passe", "At least 8 characters!", "Jelszo:", "^(?=.*[A-Z]).{8,}$"),
]


def passwords(number, seed):
    chance = random.Random(seed)
    for _ in range(number):
        yield "".join(chance.choices(chance.choice(ALPHABETS), k=chance.choice([12, 14, 16, 16, 20, 24, 32])))


@pytest.mark.parametrize(("path", "form"), FORMS)
def test_no_generated_password_is_missed(path, form):
    masked = {password: Masker().mask(form.replace("<>", password), path) for password in passwords(2000, form)}
    assert [password for password, text in masked.items() if MASK not in text or password[2:-3] in text] == []


@pytest.mark.parametrize("form", LOOSE_FORMS)
def test_a_generated_password_near_its_name_is_masked_in_any_syntax(form):
    for password in ("W4sc$GD9%2beWWQB", "E*qV8ib8HDy8*8Yt", "PtYgj&mUh#Bel31i"):
        assert Masker().mask(form.replace("<>", password)) == form.replace("<>", MASK)


@pytest.mark.parametrize("word", WORDS)
def test_no_word_is_masked(word):
    forms = {"a.js": 'typeof opts.secret === "<>"', "a.php": "'password' => '<>',", "a.yml": "password: <>"}
    for path, form in forms.items():
        text = form.replace("<>", word)
        assert Masker().mask(text, path) == Masker().mask(text) == text
    assert not is_secret_file("messages/ja/auth.json", json.dumps({"password": word}, ensure_ascii=False).encode())
    assert not is_secret_file("messages/ja/auth.json", json.dumps({"password": word}).encode())


def test_a_word_is_a_password_where_nothing_else_can_stand():
    for form in (
        "postgres://app:<>@db/app",
        "PGPASSWORD=<> psql",
        "Server=db;Password=<>;Port=1",
        "mysql -p<> app",
        "  DB_PASSWORD: <>",
    ):
        assert Masker().mask(form.replace("<>", "sunshine")) == form.replace("<>", MASK)
    assert is_secret_file("config/secrets.yml", b"db:\n  password: sunshine\n")
