package locate_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

type files = map[string]string

func block(backendType, body string) string {
	return "terraform {\n  backend \"" + backendType + "\" {\n" + body + "\n  }\n}\n"
}

func record(backendType, config string) string {
	return `{"version":3,"backend":{"type":"` + backendType + `","config":{` + config + `},"hash":1}}`
}

func tree(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		paths = append(paths, path)
		return nil
	})
	return paths
}

// outcome is the target as "location root workspace", or the error, relative to dir.
func outcome(dir string, opts locate.Options) string {
	opts.Dir = dir
	target, err := locate.Resolve(opts)
	var text string
	if err != nil {
		text = "error: " + err.Error()
	} else {
		text = strings.Join(append([]string{target.Store.Location(), target.RootDir, target.Workspace}, target.Warnings...), " ") + ";"
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	return strings.NewReplacer(resolved, ".", dir, ".").Replace(text)
}

func TestResolve(t *testing.T) {
	const rec = ".terraform/terraform.tfstate"
	custom := block("local", `path = "s/x.tfstate"`)
	prod := files{"main.tf": "", "terraform.tfstate.d/prod/terraform.tfstate": "{}", "terraform.tfstate.d/dev/x": "", ".terraform/environment": "prod\n"}
	for name, test := range map[string]struct {
		files, env files
		opts       locate.Options
		want       string
	}{
		"first state":            {files: files{"main.tf": ""}, want: "./terraform.tfstate . default;"},
		"no configuration":       {files: files{"terraform.tfstate": "{}"}, want: "./terraform.tfstate  ;"},
		"nothing":                {files: files{"a.tfstate": "{}"}, want: "(state files in .: a.tfstate)"},
		"selected workspace":     {files: prod, want: "./terraform.tfstate.d/prod/terraform.tfstate . prod;"},
		"variable beats it":      {files: prod, env: files{"TF_WORKSPACE": "dev"}, want: "./terraform.tfstate.d/dev/terraform.tfstate . dev;"},
		"flag beats both":        {files: prod, env: files{"TF_WORKSPACE": "dev"}, opts: locate.Options{Workspace: "default"}, want: "./terraform.tfstate . default;"},
		"mistyped workspace":     {files: prod, env: files{"TF_WORKSPACE": "prd"}, want: `"prd", from TF_WORKSPACE, does not exist; . has: default, dev, prod`},
		"new workspace":          {files: prod, opts: locate.Options{Workspace: "qa", Create: true}, want: "./terraform.tfstate.d/qa/terraform.tfstate . qa;"},
		"path as workspace":      {files: prod, opts: locate.Options{Workspace: "..", Create: true}, want: "not a valid workspace name"},
		"uninitialised":          {files: files{"main.tf": custom}, want: "./s/x.tfstate . default;"},
		"state not moved yet":    {files: files{"main.tf": custom, "terraform.tfstate": "{}"}, want: "holds no state, while ./terraform.tfstate does"},
		"old state left":         {files: files{"main.tf": custom, "terraform.tfstate": "{}", "s/x.tfstate": "{}"}, want: "./s/x.tfstate . default using"},
		"workspace_dir":          {files: files{"main.tf": block("local", `workspace_dir = "w"`), "w/a/x": ""}, opts: locate.Options{Workspace: "a"}, want: "./w/a/terraform.tfstate . a;"},
		"JSON":                   {files: files{"main.tf.json": `{"terraform":{"backend":{"local":{"path":"j"}}}}`}, want: "./j . default;"},
		"override":               {files: files{"z.tf": block("s3", ""), "a_override.tf": custom}, want: "./s/x.tfstate . default;"},
		"two blocks":             {files: files{"a.tf": custom, "b.tf": block("local", "")}, want: "both a.tf and b.tf"},
		"BOM and CRLF":           {files: files{"main.tf": "\ufeff" + strings.ReplaceAll(custom, "\n", "\r\n")}, want: "./s/x.tfstate . default;"},
		"UTF-16":                 {files: files{"main.tf": "\xff\xfe" + strings.Join(strings.Split(custom, ""), "\x00")}, want: "main.tf does not parse"},
		"error elsewhere":        {files: files{"main.tf": custom + "resource {{", "b.tf": "}"}, want: "./s/x.tfstate . default;"},
		"error hides the block":  {files: files{"main.tf": "resource \"a\" \"b\" {\n" + custom}, want: "main.tf does not parse"},
		"error in the block":     {files: files{"main.tf": block("local", `path "x`)}, want: "error: cannot tell"},
		"variable path":          {files: files{"main.tofu": block("local", "path = var.p")}, want: "is not a constant"},
		"variable, initialised":  {files: files{"main.tofu": block("local", "path = var.p"), rec: record("local", `"path":"v"`)}, want: "the backend block in main.tofu"},
		"tofu twin":              {files: files{"main.tf": custom, "main.tofu": block("local", "")}, want: "see different backends"},
		"tofu twin, initialised": {files: files{"main.tf": custom, "main.tofu": "", rec: record("local", `"path":"s/x.tfstate"`)}, want: "./s/x.tfstate . default;"},
		"block removed":          {files: files{"main.tf": "", rec: record("s3", `"secret_key":"hunter2"`)}, want: `the last init set up the "s3" backend`},
		"block added":            {files: files{"main.tf": block("s3", ""), rec: record("local", "")}, want: `now says the "s3" backend`},
		"remote":                 {files: files{"main.tf": block("nope", ""), rec: record("nope", `"secret_key":"hunter2"`)}, want: "bridge://nope"},
		"remote, uninitialised":  {files: files{"main.tf": "terraform {\n cloud {}\n}", "terraform.tfstate": "{}"}, want: `"cloud" backend`},
		"data dir":               {files: files{"main.tf": "", "d/terraform.tfstate": record("s3", "")}, env: files{"TF_DATA_DIR": "d"}, want: `"s3"`},
		"damaged record":         {files: files{"main.tf": "", rec: "{"}, want: "cannot read the backend record"},
		"file":                   {files: files{"main.tf": "", "a": ""}, env: files{"TF_WORKSPACE": "x"}, opts: locate.Options{State: "a"}, want: "./a  ;"},
		"file with workspace":    {files: files{"a": ""}, opts: locate.Options{State: "a", Workspace: "x"}, want: "has no workspaces"},
		"mistyped file":          {files: files{"prod.tfstate": ""}, opts: locate.Options{State: "prd.tfstate"}, want: "does not exist (state files in .: prod.tfstate)"},
		"destination":            {opts: locate.Options{State: "new/a", Create: true}, want: "./new/a  ;"},
		"missing directory":      {opts: locate.Options{State: "new/", Create: true}, want: "does not exist"},
		"directory":              {files: files{"m/main.tf": custom}, opts: locate.Options{State: "m"}, want: "./m/s/x.tfstate ./m default;"},
		"URL":                    {opts: locate.Options{State: "nope://u:hunter2@h/k"}, want: "nope:// locations are not supported"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TF_WORKSPACE", test.env["TF_WORKSPACE"])
			t.Setenv("TF_DATA_DIR", test.env["TF_DATA_DIR"])
			dir := t.TempDir()
			for name, content := range test.files {
				path := filepath.Join(dir, name)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
			before := tree(dir)
			if got := outcome(dir, test.opts); !strings.Contains(got, test.want) || strings.Contains(got, "hunter2") {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
			if after := tree(dir); !slices.Equal(before, after) {
				t.Errorf("created something: %v", after)
			}
		})
	}
}

func TestStandardInput(t *testing.T) {
	target, err := locate.Resolve(locate.Options{State: "-", Stdin: strings.NewReader("{}")})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if data, err := target.Store.Read(t.Context()); string(data) != "{}" {
			t.Errorf("read %q, %v", data, err)
		}
	}
	if _, err := target.Store.Lock(t.Context(), backend.LockInfo{}); !errors.Is(err, backend.ErrReadOnly) {
		t.Errorf("lock: %v", err)
	}
}

// Only the hash in a real record tells -backend-config from an edited block.
func TestAgainstRealInit(t *testing.T) {
	t.Setenv("TF_WORKSPACE", "")
	t.Setenv("TF_DATA_DIR", "")
	for _, tool := range []string{"terraform", "terraform-1.5.7", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			p := testenv.NewProject(t, tool, files{"main.tf": block("local", `path = "block.tfstate"`)})
			want := func(text string) {
				t.Helper()
				if got := outcome(p.Dir, locate.Options{}); !strings.Contains(got, text) {
					t.Errorf("got  %s\nwant %s", got, text)
				}
			}
			p.Init("-backend-config=path=flag.tfstate", "-backend-config=workspace_dir=w")
			want("./flag.tfstate . default;")
			p.MustRun("workspace", "new", "prod")
			want("./w/prod/terraform.tfstate . prod;")
			p.Write("main.tf", block("local", `path = "edited.tfstate"`))
			want("now says ./edited.tfstate, but the last init set up ./flag.tfstate")
		})
	}
}

// The system takes ".." from where a link leads, so another state may lie beside the link.
func TestARootModuleReachedThroughALink(t *testing.T) {
	t.Setenv("TF_WORKSPACE", "")
	t.Setenv("TF_DATA_DIR", "")
	top, _ := filepath.EvalSymlinks(t.TempDir())
	root, link, want := filepath.Join(top, "envs", "prod"), filepath.Join(top, "link"), filepath.Join(top, "envs", "s.tfstate")
	if err := errors.Join(
		os.MkdirAll(root, 0o700), os.Symlink(root, link),
		os.WriteFile(filepath.Join(root, "main.tf"), []byte(block("local", `path = "../s.tfstate"`)), 0o600),
		os.WriteFile(want, []byte("{}"), 0o600), os.WriteFile(filepath.Join(top, "s.tfstate"), []byte("{}"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	t.Chdir(link)
	for _, opts := range []locate.Options{
		{}, {Dir: link}, {Dir: "../prod"}, {State: "../s.tfstate"}, {Dir: top, State: "link"}, {Dir: top, State: "link/../s.tfstate"},
	} {
		if target, err := locate.Resolve(opts); err != nil {
			t.Errorf("%+v: %v", opts, err)
		} else if got := target.Store.Location(); got != want {
			t.Errorf("%+v: got %s, want %s", opts, got, want)
		}
	}
}
