// Package remotestate tells which state a terraform_remote_state reads, and lets a plan read a candidate in its place.
package remotestate

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

const (
	dataType         = "terraform_remote_state"
	localBackend     = "local"
	defaultWorkspace = "default"
)

// Address is a state as a terraform_remote_state names it.
type Address struct {
	Backend string
	// Settings are those that tell it from the backend's other states. A local state has its file's absolute path, under "path".
	Settings  map[string]string
	Workspace string
}

// locating has the settings that say where a backend keeps a state, with their defaults.
var locating = map[string]map[string]string{
	"s3":         {"bucket": "", "key": ""},
	"gcs":        {"bucket": "", "prefix": ""},
	"azurerm":    {"storage_account_name": "", "container_name": "", "key": ""},
	"consul":     {"path": ""},
	"http":       {"address": ""},
	"pg":         {"schema_name": "terraform_remote_state"},
	"kubernetes": {"secret_suffix": ""},
	"cos":        {"bucket": "", "prefix": "", "key": "terraform.tfstate"},
	"oss":        {"bucket": "", "prefix": "env:", "key": "terraform.tfstate"},
	"oci":        {"bucket": "", "key": "terraform.tfstate"},
}

// InBackend is the address of a state in a remote backend. It reports false for one that cannot be told from its neighbours.
func InBackend(backend, workspace string, setting func(name string) string) (Address, bool) {
	address := Address{Backend: backend, Workspace: cmp.Or(workspace, defaultWorkspace), Settings: map[string]string{}}
	for name, fallback := range locating[backend] {
		address.Settings[name] = cmp.Or(setting(name), fallback)
	}
	return address, len(address.Settings) > 0
}

// InFile is the address of a local state.
func InFile(path string) Address {
	return Address{Backend: localBackend, Workspace: defaultWorkspace, Settings: map[string]string{"path": filepath.ToSlash(path)}}
}

// Certainty is how far a block's text shows that it reads a state.
type Certainty int

// The certainties, in rising order.
const (
	Never Certainty = iota
	Perhaps
	Surely
)

// Mentioned is a quick test of a file, before it is parsed.
func Mentioned(src []byte) bool { return bytes.Contains(src, []byte(dataType)) }

// blocksIn returns the data sources of a file in the native syntax.
func blocksIn(name string, src []byte) (blocks []*hclsyntax.Block) {
	parsed, _ := tffile.ParseNative(name, src) // A plan reports what is wrong with it.
	body, _ := parsed.Body.(*hclsyntax.Body)
	for _, block := range body.Blocks {
		blocks = append(blocks, block)
		if block.Type == "check" {
			blocks = append(blocks, block.Body.Blocks...)
		}
	}
	return slices.DeleteFunc(blocks, func(block *hclsyntax.Block) bool { return !isReader(block) })
}

func isReader(block *hclsyntax.Block) bool {
	return block.Type == "data" && len(block.Labels) > 0 && block.Labels[0] == dataType && block.Body.Attributes["backend"] != nil
}

// MayBeReadIn reports whether a configuration file has a data source that reads the state, or may.
func (a Address) MayBeReadIn(path string, src []byte) bool {
	if !Mentioned(src) {
		return false
	}
	mayRead := func(block *hclsyntax.Block) bool { return a.ReadBy(block, filepath.Dir(path)) != Never }
	return filepath.Ext(path) == ".json" || slices.ContainsFunc(blocksIn(path, src), mayRead)
}

// NamedIn returns those of the outputs that the module in dir names, through a data source that may read the state.
func (a Address) NamedIn(dir string, outputs []string) []string {
	var text []byte
	var readers []string
	names, _ := tffile.List(dir) // Its plan reports a folder that cannot be read.
	for _, name := range names {
		src, _ := tffile.Read(filepath.Join(dir, name))
		text = append(text, src...)
		for _, block := range blocksIn(name, src) {
			if a.ReadBy(block, dir) != Never {
				readers = append(readers, regexp.QuoteMeta(strings.Join(block.Labels, ".")))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(outputs), func(output string) bool {
		reading := `(` + strings.Join(readers, "|") + `)(\[[^\]]*\])?\.outputs(\.|\[")` + regexp.QuoteMeta(output) + `([^\w-]|$)`
		return len(readers) == 0 || !regexp.MustCompile(reading).Match(text)
	})
}

// ReadBy judges a block of the root module in dir by its constants.
func (a Address) ReadBy(block *hclsyntax.Block, dir string) Certainty {
	if !isReader(block) {
		return Never
	}
	arguments := block.Body.Attributes
	certainty := compare(arguments["backend"].Expr, a.Backend)
	if arguments["config"] == nil {
		return min(certainty, Perhaps)
	}
	given, isWrittenOut := members(arguments["config"].Expr)
	if !isWrittenOut {
		return min(certainty, Perhaps)
	}
	if a.Backend == localBackend {
		return min(certainty, a.compareFile(given, arguments["workspace"], dir))
	}
	if a.Backend == remoteBackend {
		return min(certainty, a.compareRemote(given, arguments["workspace"]))
	}
	for name, want := range a.Settings {
		certainty = min(certainty, compare(given[name], want))
	}
	return min(certainty, compareWorkspace(arguments["workspace"], a.Workspace))
}

// members reports false unless expr is an object that is written out.
func members(expr hcl.Expression) (map[string]hcl.Expression, bool) {
	pairs, diags := hcl.ExprMap(expr)
	given := map[string]hcl.Expression{}
	for _, pair := range pairs {
		key, _ := tffile.Constant(pair.Key)
		given[key] = pair.Value
	}
	return given, !diags.HasErrors()
}

// compareWorkspace takes terraform.workspace to be the one that is wanted.
func compareWorkspace(named *hclsyntax.Attribute, want string) Certainty {
	if named == nil {
		return certainlyIf(want == defaultWorkspace)
	}
	if traversal, diags := hcl.AbsTraversalForExpr(named.Expr); !diags.HasErrors() && traversal.RootName() == "terraform" {
		return Surely
	}
	return compare(named.Expr, want)
}

// compareFile tries the state as the default workspace's, and as another's.
func (a Address) compareFile(given map[string]hcl.Expression, workspace *hclsyntax.Attribute, dir string) Certainty {
	leadsTo := func(setting, fallback, want string) Certainty {
		path := fallback
		if given[setting] != nil {
			var isConstant bool
			if path, isConstant = tffile.Constant(given[setting]); !isConstant {
				return Perhaps
			}
		}
		return certainlyIf(disk.RealPath(filepath.Clean(tffile.Within(dir, path))) == want)
	}
	file := filepath.FromSlash(a.Settings["path"])
	folder := filepath.Dir(file)
	asDefault := min(leadsTo("path", "terraform.tfstate", file), compareWorkspace(workspace, defaultWorkspace))
	asOther := min(leadsTo("workspace_dir", "terraform.tfstate.d", filepath.Dir(folder)), compareWorkspace(workspace, filepath.Base(folder)))
	return max(asDefault, asOther)
}

func certainlyIf(holds bool) Certainty {
	if holds {
		return Surely
	}
	return Never
}

// compare takes nil for a setting that has a default, or comes from the environment.
func compare(expr hcl.Expression, want string) Certainty {
	if expr == nil {
		return Perhaps
	}
	text, isConstant := tffile.Constant(expr)
	if !isConstant {
		return Perhaps
	}
	return certainlyIf(text == want)
}
