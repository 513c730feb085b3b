"""What a change to code selects. Each case lists the whole answer, so every other test is left out."""

import json

import pytest

from gitrag.graph.select.includes import includers
from gitrag.index.snapshots.workspace import Workspace

INSTALLED = {"dependencies": {"react": "19", "axios": "1", "sdk": "1"}}
VITEST = {"package.json": json.dumps({"name": "app", "scripts": {"test": "vitest"}} | INSTALLED)}
LIBRARY = """
    --- src/index.ts
    export * from "./sum";
    export { greet as hello } from "./greet.js";
    export * as shapes from "./shapes";
    --- src/sum.ts
    export function sum(a: number, b: number) { return plus(a, b); }
    const plus = (a: number, b: number) => a + b;
    export function unused() { return 0; }
    export const LIMIT = 5;
    --- src/greet.ts
    import { Shape } from "./shapes";
    export function greet(shape?: Shape) { return "hello"; }
    --- src/shapes.ts
    export interface Shape { area(): number }
    export class Square implements Shape { area() { return 4; } }
    export const circle = () => 3;
    --- sum.test.ts
    import { sum } from "./src";
    test("sum", () => sum(1, 2));
    --- greet.test.ts
    import { hello } from "./src";
    test("greet", () => hello());
    --- square.test.ts
    import * as all from "./src";
    test("square", () => new all.shapes.Square());
    --- direct.test.ts
    import { greet } from "./src/greet";
    test("direct", () => greet());
"""
BARREL = {"sum", "greet", "square"}


def project(repo, files, manifest=VITEST):
    made = repo().write(manifest).write({"other.test.js": 'test("other", () => {});\n'}).write(files)
    made.commit()
    return made


def selected(made):
    """But for the one test that only loads an edited file."""
    answer = made.json("affected", "HEAD")
    tests = {test["id"].partition(".")[0] for test in answer["tests"] if "compiles" not in test["reason"]}
    return "all" if answer["outcome"] == "all" else tests


def after(made, path, old, new):
    """The selection for one edit, which is then undone."""
    before = (made.root / path).read_text()
    answer = selected(made.edit(path, old, new))
    made.write({path: before})
    return answer


def test_a_body_selects_only_its_users_through_a_barrel(repo):
    made = project(repo, LIBRARY)
    assert after(made, "src/sum.ts", "a + b", "a - b") == {"sum"}
    assert after(made, "src/greet.ts", '"hello"', '"hi"') == {"greet", "direct"}
    assert after(made, "src/shapes.ts", "return 4", "return 5") == {"square"}
    assert after(made, "src/shapes.ts", "=> 3", "=> 2") == set()
    assert after(made, "src/sum.ts", "LIMIT = 5", "LIMIT = 6") == set()
    assert (
        after(made, "src/sum.ts", "export const LIMIT", "export function more() {}\nexport const LIMIT")
        == set()
    )
    assert after(made, "src/shapes.ts", "area(): number", "area(): bigint") == set()
    assert after(made, "sum.test.ts", "1, 2", "2, 3") == {"sum"}
    made.edit("src/sum.ts", "return 0", "return 1")
    assert made.json("affected", "HEAD")["untested"] == ["src/sum.ts::unused"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("export const LIMIT", "setUp();\nexport const LIMIT"),
        ("LIMIT = 5", "LIMIT = compute()"),
        ("LIMIT = 5", "LIMIT = missing"),
        ("export function unused", "function unused"),
        ("export function unused() { return 0; }", ""),
        ("return 0;", "return (;"),
        ("return 0;", "const a = 1; const a = 2;"),
        ("return 0;", "return await 0;"),
        ("return 0;", "return /(/;"),
        ("return 0;", "break;"),
        ("export const LIMIT", "function unused() {}\nexport const LIMIT"),
        ("export const LIMIT", "exports.more = 1;\nexport const LIMIT"),
        ("LIMIT = 5", "LIMIT = null"),
        ("function unused() { return 0; }", "const unused = () => 0;"),
    ],
)
def test_what_can_fail_on_load_selects_every_importer(repo, old, new):
    assert after(project(repo, LIBRARY), "src/sum.ts", old, new) == BARREL


def test_one_test_loads_a_file_whose_edit_no_test_uses(repo):
    made = project(repo, LIBRARY).edit("src/sum.ts", "return 0;", "class A { static prototype() {} }")
    assert made.affected() == {"greet.test.ts"}


def test_an_import_used_as_a_type_counts_only_where_it_is_kept(repo):
    made = project(repo, LIBRARY)
    edit = "src/shapes.ts", "export const circle", "start();\nexport const circle"
    assert after(made, *edit) == BARREL
    made.write({"tsconfig.json": '{"compilerOptions": {"verbatimModuleSyntax": true}}'}).commit()
    assert after(made, *edit) == BARREL | {"direct"}


def test_a_runner_that_checks_types_follows_types(repo):
    manifest = {"package.json": json.dumps({"jest": {"preset": "ts-jest"}})}
    made = project(repo, LIBRARY, manifest)
    assert after(made, "src/shapes.ts", "area(): number", "area(): bigint") == BARREL | {"direct"}
    assert after(made, "src/sum.ts", "return 0", "return 1") == BARREL


def test_deleted_and_moved_files_select_users_of_the_old_name(repo):
    made = project(repo, LIBRARY)
    made.git("mv", "src/greet.ts", "src/welcome.ts")
    made.git("mv", "greet.test.ts", "welcome.test.ts")
    assert selected(made) == {"sum", "square", "direct", "welcome"}


def test_a_deleted_file_that_hid_another(repo):
    made = project(repo, {"a.js": "export const a = 1", "a/index.js": "", "a.test.js": 'import "./a"'})
    made.git("rm", "a.js")
    assert selected(made) == {"a"}


def test_one_diff_from_the_merge_base(repo):
    made = project(repo, LIBRARY)
    made.git("switch", "-qc", "topic")
    made.edit("src/greet.ts", '"hello"', '"hi"').commit()
    made.edit("src/greet.ts", '"hi"', '"hello"').edit("src/sum.ts", "a + b", "b + a").commit()
    made.git("switch", "-q", "main")
    made.edit("src/shapes.ts", "return 4", "return 5").commit()
    made.git("switch", "-q", "topic")
    assert made.affected("main") == {"sum.test.ts"}
    assert "fetch" in made.error("affected", "origin/missing")


RUN = "export function run() { return 1; }\n"
CALLS_UP = 'require("../lib").run();'
USES = {
    "import for effect": ('import "./effect";', {"effect.js": 'import { run } from "./lib"; run();'}),
    "registration": ('import "./r";', {"r.js": 'import { run } from "./lib"; handlers.push(run);'}),
    "initialiser": ('import "./r";', {"r.js": 'import { run } from "./lib"; const x = run();'}),
    "static field": ('import "./r";', {"r.js": 'import { run } from "./lib"; class A { static x = run() }'}),
    "decorator": ('import "./r";', {"r.ts": 'import { run } from "./lib"; class A { @run m() {} }'}),
    "getter": ('import "./r";', {"r.js": 'import {run} from "./lib"; const a = {get b() {run()}}, c = a.b;'}),
    "patched global": (
        'import "./r";',
        {"r.js": 'import {run} from "./lib"; Array.prototype.x = () => run()'},
    ),
    "escaped namespace": ('import * as lib from "./lib"; lib[name]();', {}),
    "require": ('require("./lib").run();', {}),
    "destructured require": ('test("", () => { const { run: go } = require("./lib"); go(); });', {}),
    "rest of a require": ('const { ...rest } = require("./lib"); rest.run();', {}),
    "dynamic import": ('import("./lib").then((m) => m.run());', {}),
    "awaited import": ('const { run } = await import("./lib"); run();', {}),
    "template import": ("await import(`./l${name}.js`);", {}),
    "joined require": ('require(path.join(__dirname, "l" + name));', {}),
    "computed import": ("await import(name);", {}),
    "glob import": ('import.meta.glob("./l*.{js,ts}");', {}),
    "actual module": ('(await vi.importActual("./lib")).run();', {}),
    "made require": ('const load = createRequire(import.meta.url); load("./lib").run();', {}),
    "worker": ('new Worker(new URL("./lib.js", import.meta.url));', {}),
    "eval": (
        'import { f } from "./r"; f();',
        {"r.js": 'import {run} from "./lib"; export const f = () => eval("run()")'},
    ),
    "commonjs this": (
        'require("./r").a();',
        {"r.js": 'module.exports = { a() { this.b() }, b() { require("./lib").run() } }'},
    ),
    "commonjs exports": (
        'require("./r").a();',
        {"r.js": 'exports.a = () => exports.b(); exports.b = () => require("./lib").run();'},
    ),
    "property of a whole export": (
        'const r = require("./r"); use(r);',
        {"r.js": 'module.exports = function () {}; module.exports.go = () => require("./lib").run();'},
    ),
    "mock of the original": ('vi.mock("./lib", async (real) => (await real()).run());', {}),
    "unread module format": ('import "./page.mdx";', {"page.mdx": 'import { run } from "./lib"'}),
    "commonjs barrel": ('require("./r").run();', {"r.js": 'module.exports = { ...require("./lib") };'}),
    "commonjs default": ('import r from "./r"; r.run();', {"r.js": 'module.exports = require("./lib");'}),
    "jsx": (
        'import {A} from "./r"; A();',
        {"r.jsx": 'import * as L from "./lib"; export const A = () => <L.run/>'},
    ),
    "jsx factory": (
        'import {A} from "./r"; A();',
        {"r.tsx": 'import {run} from "./lib"; export const A = () => <p/>'},
    ),
    "injected type": (
        'import { A } from "./r"; make(A);',
        {"r.ts": 'import { run } from "./lib"; @Injectable() export class A { constructor(r: run) {} }'},
    ),
    "vue template": (
        'import A from "./A.vue";',
        {
            "A.vue": '<script setup lang="ts">import { run } from "./lib"</script>'
            "<template>{{ run() }}</template>"
        },
    ),
    "svelte": (
        'import A from "./A.svelte";',
        {"A.svelte": '<script>import {run} from "./lib"</script>{run()}'},
    ),
    "broken file": ('import "./r";', {"r.js": 'function f( { import("./lib") ]]'}),
    "file over the limit": ('import "./r";', {"r.js": "//" + "-" * 2**20}),
    "missing build output": ('import "./generated/entry.js";', {}),
    "unknown alias": ('import "~/anything";', {}),
    "subprocess": (
        'import { fork } from "node:child_process"; fork("cli.js");',
        {"cli.js": 'require("./lib").run()'},
    ),
    "stubbing loader": ('require("proxyquire")("./r", {}).run();', {"r/index.js": CALLS_UP}),
    "folder loader": ('require("require-all")(__dirname + "/r");', {"r/x.js": CALLS_UP}),
    "folder in a setting": ('migrate({ directory: "./r" });', {"r/x.js": CALLS_UP}),
    "glob in a setting": ('connect({ entities: ["r/**/*{.ts,.js}"] });', {"r/x.js": CALLS_UP}),
    "folder by convention": ('require("config");', {"config/default.js": CALLS_UP}),
    "root from outside": ('require("models/x");', {"server/models/x.js": 'require("../../lib").run();'}),
    "page": ('open("r/page.html");', {"r/page.html": '<script src="x.js"></script>', "r/x.js": CALLS_UP}),
    "built page": ('open("page.html");', {"page.html": '<script src="./dist/all.js"></script>'}),
    "shell script": ('exec("./go.sh");', {"go.sh": "node r/x.js", "r/x.js": CALLS_UP}),
    "package script": ('require("child_process"); exec("npm run go"); exec("node r.js");', {"r.js": ""}),
    "environment": ("/** @jest-environment <rootDir>/r/x.js */", {"r/x.js": CALLS_UP}),
    "jsx factory of a config": (
        'import {A} from "./r"; A();',
        {
            "r.tsx": 'import {run} from "./lib"; export const A = () => <p/>, B = run;',
            "tsconfig.json": '{"compilerOptions": {"jsxFactory": "run"}}',
        },
    ),
    "jsx pragma": (
        'import {A} from "./r"; A();',
        {"r.jsx": '/** @jsx run */ import {run} from "./lib"; export const A = () => <p/>, B = run;'},
    ),
    "sibling on this": (
        'require("./r").a();',
        {
            "r.js": 'module.exports = { ...require("./s"), ...require("./lib") };',
            "s.js": "exports.a = function () { this.run() }",
        },
    ),
    "subprocess through a helper": ('import "./r"; go("npm");', {"r.js": 'import "node:child_process";'}),
    "later command": ('require("child_process").exec("CI=1 node .");', {}),
    "path through a helper": ('import "./r"; read("lib.js");', {"r.js": 'import "node:fs";'}),
    "all sources": ('require("glob").sync("**/*.js");', {}),
    "automatic mock": ('jest.requireMock("./lib");', {}),
    "chained mock": ('jest.resetModules().mock("./r");', {"r.js": "", "__mocks__/r.js": CALLS_UP}),
    "every mock": ("jest.enableAutomock();", {"__mocks__/r.js": CALLS_UP}),
    "list of plugins": ('import "./r.json";', {"r.json": '["./r/x.js"]', "r/x.js": CALLS_UP}),
    "stack trace": ('expect(stack).toContain("lib.js:1:8");', {}),
    "named factory": ('vi.mock("./lib", factory);', {}),
    "default beside a local": ('import { run } from "./lib"; test("", (a = run()) => { let run; });', {}),
    "function in a block": (
        'import { run } from "./lib"; test("", () => { { function run() {} } run(); });',
        {},
    ),
    "unnamed subprocess": ('import { spawn } from "node:child_process"; spawn(process.execPath, words);', {}),
}


@pytest.mark.parametrize("case", USES)
def test_ways_to_use_a_function(repo, case):
    test, files = USES[case]
    made = project(repo, {"lib.js": RUN, "a.test.js": test, "idle.test.js": 'import "./lib";', **files})
    assert after(made, "lib.js", "return 1", "return 2") == {"a"}


def test_react_components_behind_a_barrel(repo):
    files = """
        --- ui.jsx
        import React, { memo } from "react";
        export const Button = memo(() => <button>go</button>);
        Button.displayName = "Button";
        export class Card extends React.Component { render() { return <p>card</p>; } }
        --- button.test.jsx
        import { Button } from "./ui";
        render(<Button />);
        --- card.test.jsx
        import { Card } from "./ui";
        render(<Card />);
    """
    made = project(repo, files)
    assert after(made, "ui.jsx", ">go<", ">stop<") == {"button"}
    assert after(made, "ui.jsx", ">card<", ">box<") == {"card"}


def test_the_order_of_exports_counts(repo):
    a, b = "exports.a = () => 1;\n", "exports.b = () => 2;\n"
    made = project(repo, {"rules.js": a + b, "a.test.js": 'Object.values(require("./rules"));'})
    assert after(made, "rules.js", a + b, b + a) == {"a"}


def test_a_lazy_import_of_a_deleted_file_fails_the_importer(repo):
    files = {"r.js": 'export const page = () => import("./lib");', "a.test.js": 'import "./r";'}
    made = project(repo, {"lib.js": RUN, **files})
    assert after(made, "lib.js", "1", "2") == set()
    made.git("rm", "lib.js")
    assert selected(made) == {"a"}


def test_data_that_other_data_includes(repo):
    files = """
        --- views/page.ejs
        <%- include("../parts/head") %>
        --- parts/head.ejs
        1
        --- page.test.js
        render("views/page.ejs");
        --- head.test.js
        render("parts/head.ejs");
    """
    made = project(repo, files)
    assert after(made, "parts/head.ejs", "1", "2") == {"page", "head"}
    assert after(made, "views/page.ejs", "<%-", "<%=") == {"page"}


def test_a_test_that_names_a_file_rules_no_other_reader_out(repo):
    files = {"a.test.js": 'require("fs"); read(process.env.FILE);', "b.test.js": 'read("data/b.csv");'}
    assert after(project(repo, {"data/b.csv": "1", **files}), "data/b.csv", "1", "2") == {"a", "b"}


def test_what_a_config_reads_or_injects_counts_for_all(repo):
    files = """
        --- vitest.config.js
        import fs from "node:fs";
        const plugin = { transform: (code) => 'import "./patch.js";' + code };
        export default { define: { V: fs.readFileSync("version.txt") }, plugins: [plugin] };
        --- version.txt
        1
        --- patch.js
        globalThis.n = 1;
        --- a.test.js
        read("version.txt", 1);
    """
    made = project(repo, files)
    assert after(made, "version.txt", "1", "2") == after(made, "patch.js", "1", "2") == "all"
    assert after(made, "a.test.js", "1", "2") == {"a"}


def test_a_local_plugin_of_babel_is_part_of_the_config(repo):
    made = project(repo, {".babelrc": '{"plugins": ["./plugin.js"]}', "plugin.js": RUN, "lib.js": RUN})
    assert after(made, "plugin.js", "1", "2") == "all"
    assert after(made, "lib.js", "1", "2") == set()


def test_jest_gives_a_root_mock_to_installed_packages(repo):
    files = {"__mocks__/axios.js": RUN, "__mocks__/lib.js": RUN, "lib.js": RUN, "a.test.js": 'require("sdk")'}
    made = project(repo, files, {"package.json": json.dumps({"jest": {}} | INSTALLED)})
    assert after(made, "__mocks__/axios.js", "1", "2") == "all"
    assert after(made, "__mocks__/lib.js", "1", "2") == {"a"}


def test_mocha_files_share_globals_and_the_hooks_of_helpers(repo):
    files = {
        "test/a.js": 'global.n = 1; it("a");',
        "test/b.js": 'require("../support/hooks"); it("b");',
        "test/c.js": 'it("c", 1);',
        "test/d.js": 'it("d");',
        "support/hooks.js": "beforeEach(() => 1);",
    }
    made = project(repo, files, {"package.json": json.dumps({"mocha": {}})})
    assert after(made, "test/a.js", "1", "2") == after(made, "support/hooks.js", "1", "2") == "all"
    assert after(made, "test/c.js", "1", "2") == {"test/a", "test/b", "test/c"}


def test_aliases_of_module_alias(repo):
    manifest = {"package.json": json.dumps({"jest": {}, "_moduleAliases": {"@app": "server"}})}
    made = project(repo, {"server/lib.js": RUN, "a.test.js": 'require("@app/lib").run();'}, manifest)
    assert after(made, "server/lib.js", "1", "2") == {"a"}


def test_doubt_is_reported(repo):
    made = project(repo, {"lib.js": RUN, "a.test.js": "await import(name);"}).edit("lib.js", "1", "2")
    assert made.json("affected", "HEAD")["widenings"] == ["a.test.js imports a computed path"]


def test_a_command_leads_to_the_source_of_its_entry_point(repo):
    manifest = {"package.json": json.dumps({"bin": {"tool": "dist/cli.js"}, "scripts": {"test": "vitest"}})}
    files = {
        "src/cli.ts": 'import { run } from "./lib"; run();',
        "src/lib.ts": RUN,
        "cli.test.js": 'import { execSync } from "child_process"; execSync("tool --help");',
    }
    made = project(repo, files, manifest)
    assert after(made, "src/lib.ts", "1", "2") == {"cli"}


def test_a_test_that_runs_a_bundler_depends_on_the_packages_it_could_bundle(repo):
    files = {
        "lib/package.json": json.dumps({"name": "lib"}),
        "lib/index.js": RUN,
        "idle/package.json": json.dumps({"name": "idle"}),
        "idle/index.js": RUN,
        "size/package.json": json.dumps({"dependencies": {"lib": "workspace:*", "rollup": "4"}}),
        "size/a.test.js": 'import { rollup } from "rollup"; rollup({ plugins: [entry(code)] });',
    }
    made = project(repo, files)
    assert after(made, "lib/index.js", "1", "2") == {"size/a"}
    assert after(made, "idle/index.js", "1", "2") == set()


def test_a_computed_import_may_load_the_packages_that_its_own_lists(repo):
    files = {
        "lib/package.json": json.dumps({"name": "lib"}),
        "lib/index.js": RUN,
        "app/package.json": json.dumps({"dependencies": {"lib": "workspace:*"}}),
        "app/a.test.js": "await import(name);",
    }
    assert after(project(repo, files), "lib/index.js", "1", "2") == {"app/a"}


def test_a_computed_import_loads_no_test_however_it_is_named(repo):
    files = {
        "lib.js": "require(name);",
        "test/a.js": 'require("../lib"); it("a");',
        "test/b.js": 'it("b", 1);',
    }
    made = project(repo, files, {"package.json": json.dumps({"jest": {"testRegex": "test/"}})})
    assert after(made, "test/b.js", "1", "2") == {"test/b"}


def test_an_image_in_a_stylesheet(repo):
    files = {
        "a.test.js": 'import "./a.css";',
        "b.test.js": 'import "./i.svg";',
        "a.css": "p { a: url(i.svg) }",
    }
    assert after(project(repo, {"i.svg": "1", **files}), "i.svg", "1", "2") == {"a", "b"}


def test_a_symbolic_link_may_lead_anywhere(repo):
    made = project(repo, {"lib.js": RUN, "a.test.js": 'import "./link.js";'})
    (made.root / "link.js").symlink_to("lib.js")
    assert selected(made) == {"a"}
    made.commit()
    assert after(made, "lib.js", "1", "2") == {"a"}


def test_a_submodule_is_a_change_to_what_imports_from_it(repo):
    made = project(repo, {"a.test.js": 'import "./shared/lib.js";'})
    made.git("update-index", "--add", "--cacheinfo", f"160000,{made.git('rev-parse', 'HEAD')},shared")
    assert "a.test.js" in {test["id"] for test in made.json("affected", "HEAD", "--rev", ":staged")["tests"]}


def test_a_file_that_defeats_the_parser_needs_all_of_what_it_imports(repo):
    made = project(
        repo,
        {
            "deep.js": "f(" * 3000 + 'require("./lib")' + ")" * 3000,
            "lib.js": RUN,
            "a.test.js": 'import "./deep";',
        },
    )
    assert after(made, "lib.js", "1", "2") == {"a"}
    assert after(made, "deep.js", "f", "g") == {"a"}


def test_vue_props_from_an_imported_type(repo):
    files = """
        --- base.ts
        export interface Base { size: number }
        --- props.ts
        import type { Base } from "./base";
        export interface Props extends Base {}
        --- A.vue
        <script setup lang="ts">
        import type { Props } from "./props";
        defineProps<Props>();
        </script>
        <template><p>text</p></template>
        --- a.test.js
        import A from "./A.vue";
    """
    made = project(repo, files)
    assert after(made, "base.ts", "number", "string") == {"a"}
    assert after(made, "A.vue", "text", "words") == {"a"}
    assert after(made, "A.vue", "defineProps", "// why\ndefineProps") == set()


def test_mocks_and_snapshots(repo):
    files = """
        --- api.js
        export const get = () => 1;
        --- __mocks__/api.js
        export const get = () => 2;
        --- __mocks__/axios.js
        export default { post: () => 3 };
        --- mocked.test.js
        import { get } from "./api";
        vi.mock("./api");
        get();
        --- real.test.js
        import { get } from "./api";
        import axios from "axios";
        get(axios);
        --- __snapshots__/real.test.js.snap
        exports[`a`] = `1`;
    """
    made = project(repo, files)
    assert after(made, "__mocks__/api.js", "2", "4") == {"mocked"}
    assert after(made, "__mocks__/axios.js", "3", "4") == {"real"}
    assert after(made, "__snapshots__/real.test.js.snap", "1", "2") == {"real"}


def test_data_selects_its_importers_and_the_code_that_can_open_files(repo):
    files = """
        --- data.json
        {"a": 1}
        --- look.css
        @import "./parts/base.css";
        --- parts/base.css
        p { top: 1px }
        --- json.test.js
        import data from "./data.json";
        --- css.test.js
        import "./look.css?inline";
        --- sql.test.js
        import { readFileSync } from "node:fs";
        readFileSync(join(__dirname, "queries", "a.sql"));
        readFileSync("docs/read.md");
        --- cases.test.js
        import fs from "fs";
        fs.readFileSync(`${__dirname}/fixtures/${name}.js`);
        --- queries/a.sql
        select 1
        --- queries/unnamed.sql
        select 1
        --- fixtures/one.js
        // 1
        --- docs/read.md
        1
        --- README.md
        1
        --- package-lock.json
        {"lockfileVersion": 1}
        --- tool.rb
        puts 1
    """
    made = project(repo, files)
    expected = {
        "data.json": "all",
        "parts/base.css": {"css", "sql", "cases"},
        "queries/a.sql": {"sql", "cases"},
        "docs/read.md": {"sql"},
        "fixtures/one.js": {"sql", "cases"},
        "README.md": set(),
        "queries/unnamed.sql": {"sql", "cases"},
        "package-lock.json": "all",
        "tool.rb": "all",
    }
    assert {path: after(made, path, "1", "2") for path in expected} == expected


def test_impact_lists_the_tests_of_a_symbol(repo):
    answer = project(repo, LIBRARY).json("impact", "plus")
    assert [test["id"] for test in answer["tests"]] == ["sum.test.ts"]


def test_each_file_of_a_chain_of_fixtures_is_followed_once(repo):
    chain = {f"data/{n}.json": f'"{n + 1}.json"' for n in range(20)}
    made = project(repo, chain | {"a.test.js": 'read("data/0.json");'})
    assert after(made, "data/19.json", "20", "21") == {"a"}
    found = includers(Workspace(made.root).snapshot(None), chain)
    assert sum(map(len, found.values())) == 19
