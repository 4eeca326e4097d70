package compat

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
)

// state is one with a terraform_data for each NAME=ID.
func state(lineage string, serial int, objects ...string) string {
	var resources []string
	for _, object := range objects {
		name, id, _ := strings.Cut(object, "=")
		resources = append(resources, fmt.Sprintf(`{"mode": "managed", "type": "terraform_data", "name": %q, "provider": "provider[\"terraform.io/builtin/terraform\"]",
  "instances": [{"schema_version": 0, "attributes": {"id": %q, "input": null, "output": null, "triggers_replace": null}}]}`, name, id))
	}
	return fmt.Sprintf(`{"version": 4, "terraform_version": "1.5.7", "serial": %d, "lineage": %q, "outputs": {}, "resources": [`+"\n %s]}\n",
		serial, lineage, strings.Join(resources, ",\n "))
}

func configuration(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf("resource \"terraform_data\" %q {}\n", name)
	}
	return text
}

// situations run in order, in one root module. Each is a line of exit-codes.txt.
var situations = []struct{ what, command string }{
	{"the version", "version"},
	{"an unknown command", "frobnicate"},
	{"an unknown flag", "list --frobnicate"},
	{"too few arguments", "show"},
	{"a state that does not exist", "list --state absent.tfstate"},
	{"a damaged state", "list --state damaged.tfstate"},
	{"list", "list"},
	{"list of what is not there", "list terraform_data.absent"},
	{"show", "show terraform_data.a"},
	{"show of one value", "show terraform_data.a id"},
	{"show of what is not there", "show terraform_data.absent"},
	{"pull", "pull"},
	{"diff of equal states", "diff terraform.tfstate terraform.tfstate"},
	{"diff of different states", "diff terraform.tfstate fork.tfstate"},
	{"doctor on a sound state", "doctor --state fork.tfstate"},
	{"doctor on a damaged state", "doctor --state damaged.tfstate"},
	{"repair of a damaged state", "repair --state damaged.tfstate --yes"},
	{"lock with none held", "lock"},
	{"lock with one held", "lock --state locked.tfstate"},
	{"unlock of an unknown ID", "unlock 0123 --yes"},
	{"a write to a locked state", "bump --state locked.tfstate --yes"},
	{"a write with no terminal and no --yes", "bump --verify=off"},
	{"a dry run", "mv terraform_data.a terraform_data.c --dry-run --verify=off"},
	{"a write that changes nothing", "untaint terraform_data.a --yes --verify=off"},
	{"a write to an address that is taken", "mv terraform_data.a terraform_data.b --yes --verify=off"},
	{"a write that fails its verification", "rm terraform_data.a --yes"},
	{"verify with a clean plan", "verify"},
	{"a write", "taint terraform_data.a --yes --verify=off"},
	{"verify with changes", "verify"},
	{"explain of an object that would change", "explain terraform_data.a"},
	{"history", "history"},
	{"undo", "undo --yes --verify=off"},
	{"undo with nothing to undo", "undo --yes --verify=off"},
	{"history prune", "history prune --yes"},
	{"set", "set terraform_data.a id other --dry-run --verify=off"},
	{"push of an older state", "push old.tfstate --yes --verify=off"},
	{"merge with a conflict", "merge fork.tfstate --yes --verify=off"},
	{"merge with the conflict settled", "merge fork.tfstate --theirs --dry-run --verify=off"},
	{"upgrade", "upgrade --state legacy.tfstate --yes"},
	{"migrate", "migrate fork.tfstate copy.tfstate --yes"},
	{"recording a script", "mv terraform_data.a terraform_data.c --record rename.hcl"},
	{"run of a script whose plan has changes", "run rename.hcl --yes"},
	{"run", "run rename.hcl --dry-run --verify=off"},
	{"adopt of an object that is managed", "adopt terraform_data.a other --yes"},
	{"adopt", "adopt terraform_data.c 3 --yes"},
	{"tui with no terminal", "tui"},
}

// The runs also show that the fields which are read from the source are those that are printed.
func TestExitCodes(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf":           configuration("a", "b"),
		"terraform.tfstate": state("one", 5, "a=1", "b=2"),
		"fork.tfstate":      state("one", 6, "a=1", "b=9"),
		"old.tfstate":       state("one", 1, "a=1"),
		"locked.tfstate":    state("locked", 1),
		"damaged.tfstate":   string(read(t, testenv.Fixture(t, "damaged/trailing-comma.tfstate"))),
		"legacy.tfstate":    string(read(t, testenv.Fixture(t, "states/v1.tfstate"))),
	})
	p.Init()
	lock, err := local.New(filepath.Join(p.Dir, "locked.tfstate")).Lock(t.Context(), backend.NewLockInfo("test"))
	must(t, err)
	defer func() { must(t, lock.Unlock(t.Context())) }()

	var l list
	shapes := documents(t)
	for _, s := range situations {
		args := strings.Fields(s.command)
		result := p.Surgeon(append(args, "--json")...)
		l.addf("%s: %d", s.what, result.Code)

		fields := shapes[everyCommand].fields
		for words := 1; words <= len(args); words++ {
			if own := shapes[strings.Join(args[:words], " ")]; own != nil {
				fields = slices.Concat(shapes[everyCommand].fields, own.fields)
			}
		}
		var document map[string]any
		if err := json.Unmarshal([]byte(result.Stdout), &document); err != nil || document["format_version"] == nil {
			t.Errorf("%s printed no document: %v\n%s", s.command, err, result)
		}
		for _, path := range unlistedMembers(fields, "", document) {
			t.Errorf("%s printed %s, which is not among the fields that were read from its source", s.command, path)
		}
	}
	l.check(t, "exit-codes.txt")
}

func unlistedMembers(fields []field, path string, object map[string]any) (paths []string) {
	isMap := slices.ContainsFunc(fields, func(f field) bool { return f.path == path+".*" })
	for name, value := range object {
		if isMap {
			name = "*"
		}
		paths = append(paths, unlisted(fields, path+"."+name, value)...)
	}
	return paths
}

func unlisted(fields []field, path string, value any) (paths []string) {
	listedAs := func(kinds ...string) bool {
		return slices.ContainsFunc(fields, func(f field) bool { return f.path == path && (len(kinds) == 0 || slices.Contains(kinds, f.kind)) })
	}
	var kinds []string // Any will do for null.
	switch value := value.(type) {
	case bool:
		kinds = []string{"boolean"}
	case float64:
		kinds = []string{"integer", "number"}
	case string:
		kinds = []string{"string", "time"}
	case []any:
		kinds = []string{"array"}
		for _, element := range value {
			paths = append(paths, unlisted(fields, path+"[]", element)...)
		}
	case map[string]any:
		kinds, paths = []string{"object"}, unlistedMembers(fields, path, value)
	}
	switch {
	case listedAs(anyKind):
		return nil
	case !listedAs(kinds...):
		return []string{fmt.Sprintf("%s as a %T", path, value)}
	}
	return paths
}
