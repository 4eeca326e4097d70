package terragrunt

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOutputsUsedIn(t *testing.T) {
	for text, want := range map[string][]string{
		`inputs = { a = dependency.net.outputs.id, b = "x${dependency.net.outputs.ips[0]}" }`: {"id", "ips"},
		"# a dependency\ndependency \"net\" {}\ninputs = dependency.db.outputs":               {},
		`inputs = { a = local.common.dependency.net.outputs.id }`:                             {"id"},
		`inputs = dependency.net.outputs`:                                                     nil,
		`inputs = { a = dependency.net.outputs[local.key] }`:                                  nil,
		`inputs = { a = dependency["net"].outputs.id }`:                                       nil,
		`inputs = { a = local.common["dependency"].net.outputs.id }`:                          nil,
	} {
		used, known := outputsUsedIn("terragrunt.hcl", []byte(text), "net")
		if known != (want != nil) || !slices.Equal(used, want) {
			t.Errorf("%s: got %q (known: %t), want %q", text, used, known, want)
		}
	}
}

func TestAnExcludedFileHasNoPlace(t *testing.T) {
	top := t.TempDir()
	if err := os.MkdirAll(filepath.Join(top, "modules", "app"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		pattern          string
		inUnit, excluded bool
	}{
		{"adopted.tf", true, true}, {"adopted.tf", false, false}, {"app/adopted.tf", false, true}, {"app", false, true},
		{"**/*.tf", true, true}, {"**/ad?pted.tf", false, true}, {"*.{md,tf}", true, true}, {"*.md", true, false}, {"*.tf", false, false},
	} {
		u := &Unit{Dir: filepath.Join(top, "live"), source: source{root: filepath.Join(top, "modules"), subdir: "app"}}
		u.config.Terraform.ExcludeFromCopy = []string{c.pattern}
		_, err := u.Origin("", "adopted.tf", c.inUnit)
		if errors.As(err, new(*NoPlaceError)) != c.excluded {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestMappedSource(t *testing.T) {
	t.Setenv("TG_SOURCE_MAP", "git::https://example.com/other.git=/other,git::https://example.com/mods.git=/local/")
	for address, want := range map[string]string{
		"git::https://example.com/mods.git//app?ref=v1": "/local//app",
		"git::https://example.com/mods.git?ref=v1":      "/local//mods",
		"git::https://example.com/mods.git2//app":       "git::https://example.com/mods.git2//app",
	} {
		if got := mappedSource(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestWhatASourceRulesOut(t *testing.T) {
	for source, want := range map[string]string{
		`"../../modules//app"`:                   "modules/app",
		`"file::${get_repo_root()}/modules/app"`: "modules/app",
		`"${local.base}//app?ref=${local.ref}"`:  "app",
		`"../modules/${values.name}"`:            "",
		`"${local.base}-app"`:                    "",
		`local.source`:                           "",
		`".."`:                                   "",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "terragrunt.hcl"), []byte("terraform { source = "+source+" }"), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := SourceIn(dir).tail; got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestAnErrorThatIsLoggedTwiceIsShownOnce(t *testing.T) {
	const problem = "terragrunt.hcl:2,14-18: Call to unknown function"
	for _, o := range []outcome{
		{errors: []string{problem, problem}},
		{errors: []string{"2 errors occurred:\n\n* " + problem + "\n\n* " + problem + "\n"}, err: errors.New("exit status 1")},
	} {
		if err := o.failure("unit"); !strings.HasSuffix(err.Error(), "cannot be evaluated:\n"+problem) {
			t.Error(err)
		}
	}
}
