import pytest

WORKSPACE = """
--- Cargo.toml
[workspace]
members = ["crates/*"]
exclude = ["fuzz"]
resolver = "2"

[workspace.dependencies]
cash = { package = "money", path = "crates/money" }
--- .gitignore
target/
Cargo.lock
--- README.md
# Shop
--- guide.md
A guide.
--- schema/order.proto
message Order {}
--- shared/table.rs
pub mod rows;
--- shared/rows.rs
pub const ROWS: u8 = 1;
--- crates/money/Cargo.toml
[package]
name = "money"
edition = "2021"
--- crates/money/src/lib.rs
// Sums.
/// ```
/// assert_eq!(money::add(1, 2), 3);
/// ```
pub fn add(a: i32, b: i32) -> i32 { a + b }

pub enum Coin {
    Small,
    Large,
}
--- crates/money/tests/sums.rs
#[test]
fn sums() {}
--- crates/money/tests/ui/bad.rs
fn main() {}
--- crates/money/src/snapshots/one.snap
1
--- crates/money/README.md
Money
--- crates/cart/Cargo.toml
[package]
name = "cart"
edition = "2021"

[dependencies]
cash.workspace = true

[dev-dependencies]
fake = { path = "../fake" }
--- crates/cart/src/lib.rs
pub fn total() -> i32 { cash::add(1, 2) }

#[test]
fn totals() { assert_eq!(total(), 3, "wrong total"); }
--- crates/fake/Cargo.toml
[package]
name = "fake"
--- crates/fake/src/lib.rs
pub const NOW: u8 = 0;
--- crates/codegen/Cargo.toml
[package]
name = "codegen"
--- crates/codegen/src/lib.rs
#[path = "../../../shared/table.rs"]
mod table;
pub const LEVEL: u8 = 1;
--- crates/web/Cargo.toml
[package]
name = "web"

[target.'cfg(windows)'.dependencies]
cart = { path = "../cart" }

[build-dependencies]
codegen = { path = "../codegen" }
--- crates/web/build.rs
fn main() { println!("cargo:rerun-if-changed=../../schema"); }
--- crates/web/src/main.rs
const GUIDE: &str = include_str!("../../../guide.md");
fn main() {}
--- fuzz/Cargo.toml
[package]
name = "fuzz"

[dependencies]
fake = { path = "../crates/fake" }
--- fuzz/src/lib.rs
"""
PROGRAM = """
--- crates/e2e/Cargo.toml
[package]
name = "e2e"
--- crates/e2e/tests/run.rs
#[test]
fn runs() { assert_cmd::Command::cargo_bin("web"); }
"""
MONEY = "crates/money/src/lib.rs"
ROWS = {
    "dependents, renamed and by platform": (MONEY, "a + b", "a - b", "cart money web"),
    "a dev-dependency stops there": ("crates/fake/src/lib.rs", "0", "1", "cart fake fuzz"),
    "a build dependency": ("crates/codegen/src/lib.rs", "= 1", "= 2", "codegen web"),
    "build.rs": ("crates/web/build.rs", "fn main() {", "fn main() { 1;", "web"),
    "data in no crate": ("schema/order.proto", "Order", "Sale", "all"),
    "prose in a folder that build.rs names": ("schema/notes.md", "", "Notes", "web"),
    "a crate's version": ("crates/cart/Cargo.toml", "edition", 'version = "2.0.0"\nedition', "cart web"),
    "layout in a manifest": ("crates/cart/Cargo.toml", "edition =", "edition  =", ""),
    "features of a member": ("crates/cart/Cargo.toml", '../fake"', '../fake", features = ["a"]', "all"),
    "cargo's config": (".cargo/config.toml", "", "[env]\n", "all"),
    "include_str": ("guide.md", "A", "The", "web"),
    "a module below #[path]": ("shared/rows.rs", "1", "2", "codegen web"),
    "an integration test": ("crates/money/tests/sums.rs", "sums", "adds", "money"),
    "a doc test": (MONEY, "2), 3", "2), 4", "cart money web"),
    "a comment": (MONEY, "Sums", "Adds", ""),
    "the order of variants": (MONEY, "Small,\n    Large", "Large,\n    Small", "cart money web"),
    "layout in a test of compiler errors": ("crates/money/tests/ui/bad.rs", "fn", "\nfn", "money"),
    "a snapshot": ("crates/money/src/snapshots/one.snap", "1", "2", "cart money web"),
    "prose": ("crates/money/README.md", "Money", "Cash", ""),
    "a deleted crate": ("crates/codegen/src/lib.rs", "", None, "codegen web"),
    "a syntax error": ("crates/web/src/main.rs", "fn main()", "fn main(", "web"),
    "a manifest": ("crates/cart/Cargo.toml", "2021", "2024", "all"),
    "a manifest outside the workspace": ("fuzz/Cargo.toml", '"fuzz"', '"fuzz"\nedition = "2021"', "fuzz"),
    "a broken manifest": ("Cargo.toml", "[workspace]", "[workspace", "all"),
    "the toolchain": ("rust-toolchain.toml", "", "[toolchain]\n", "all"),
    "data of nobody": ("deploy.cfg", "", "x\n", "all"),
}


@pytest.mark.parametrize("row", ROWS)
def test_selects(after, row):
    *edit, expected = ROWS[row]
    assert after(WORKSPACE, *edit) == expected


def test_a_test_that_starts_a_program_depends_on_it(after):
    assert after(WORKSPACE + PROGRAM, "crates/cart/src/lib.rs", "1, 2", "2, 2") == "cart e2e web"


def test_a_crate_that_turns_on_a_feature_runs_with_the_tests_behind_it(after):
    files = WORKSPACE.replace("cash.workspace = true", 'cash = { workspace = true, features = ["euro"] }')
    assert after(files, "crates/money/tests/sums.rs", "sums", "adds") == "cart money"


def test_a_crate_that_turns_on_a_feature_of_a_shared_library_runs_too(after):
    files = WORKSPACE.replace('name = "fake"\n', 'name = "fake"\n[dependencies]\njson = "1"\n')
    files = files.replace(
        "cash.workspace", 'json = { version = "1", features = ["ordered"] }\ncash.workspace'
    )
    files += "--- crates/fake/tests/a.rs\nfn a() {}\n"
    assert after(files, "crates/fake/tests/a.rs", "a()", "b()") == "cart fake"


def test_a_locked_version_selects_the_crates_that_need_it(after):
    lock = '[[package]]\nname = "codegen"\nversion = "0.1.0"\ndependencies = ["quote"]\n'
    lock += '[[package]]\nname = "quote"\nversion = "1.0.0"\nsource = "registry"\ndependencies = ["ident"]\n'
    lock += '[[package]]\nname = "ident"\nversion = "3.0.0"\nsource = "registry"\n'
    files = WORKSPACE.replace("Cargo.lock\n", "") + f"--- Cargo.lock\n{lock}"
    assert after(files, "Cargo.lock", "3.0.0", "3.0.1") == "codegen web"


def test_a_manifest_that_was_already_broken_widens_and_says_so(repo):
    project = repo(WORKSPACE).edit("crates/cart/Cargo.toml", "[package]", "[package")
    project.commit()
    answer = project.edit(MONEY, "a + b", "a - b").json("affected", "HEAD")
    assert "crates/cart/Cargo.toml is not valid TOML" in answer["widenings"]


def test_runs_cargo_test_on_the_selected_crates(repo, capfd):
    project = repo(WORKSPACE.replace("--- ", "--- native/")).edit(
        "native/crates/cart/src/lib.rs", "1, 2", "2, 2"
    )
    assert project.run("affected", "HEAD", "--run", "--", "--offline", "--no-fail-fast").exit_code == 101
    printed = capfd.readouterr()
    assert "wrong total" in printed.out
    assert "Doc-tests cart" in printed.err
    assert "Doc-tests money" not in printed.err


def test_a_feature_that_an_outside_crate_turns_on_is_on_in_the_run(repo, tmp_path):
    def crate(name, dependency=""):
        return f'[package]\nname = "{name}"\nedition = "2021"\n[dependencies]\n{dependency}\n'

    outside = {
        "json/Cargo.toml": crate("json") + "[features]\nordered = []\n",
        "json/src/lib.rs": 'pub const ORDERED: bool = cfg!(feature = "ordered");\n',
        "schema/Cargo.toml": crate("schema", 'json = { path = "../json", features = ["ordered"] }'),
        "schema/src/lib.rs": "",
    }
    for path, text in outside.items():
        (tmp_path / "outside" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "outside" / path).write_text(text)
    folder = (tmp_path / "outside").as_posix()
    project = repo(
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
            "a/Cargo.toml": crate("a", f'json = {{ path = "{folder}/json" }}'),
            "a/src/lib.rs": "#[test]\nfn order() { assert!(true || !json::ORDERED); }\n",
            "b/Cargo.toml": crate("b", f'schema = {{ path = "{folder}/schema" }}'),
            "b/src/lib.rs": "",
        }
    ).edit("a/src/lib.rs", "true || ", "")
    assert project.affected() == {"a"}
    result = project.run("affected", "HEAD", "--run", "--", "--offline")
    assert result.exit_code == 101
    assert "the other crates turn on features of json" in result.stderr


def test_a_program_that_a_helper_crate_starts(after):
    files = WORKSPACE + "--- crates/fake/src/run.rs\nuse std::process::Command;\n"
    files += '--- crates/cart/tests/web.rs\nfn starts() { fake::run("web"); }\n'
    assert after(files, "crates/web/src/main.rs", "{}", "{ 1; }") == "cart web"
