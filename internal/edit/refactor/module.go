package refactor

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// module is the files of one folder, those of both Terraform and OpenTofu.
type module struct {
	dir   string
	files map[string]*file
	// blocks are in the order of their files and lines.
	blocks []*block
	// declared has them by key. An override file or a .tofu file can add a second one.
	declared map[string][]*block
	// taken has the keys of the blocks that are being added.
	taken map[string]bool
}

// block is a top-level block, or one local value.
type block struct {
	// key is how an expression names it, as in "data.aws_ami.web" or "local.tags". Outputs and providers get
	// "output.NAME" and "provider.NAME.ALIAS". It is "" for a block that has no name.
	key  string
	file *file
	// syntax is the locals block around a local value, which is in local.
	syntax     *hclsyntax.Block
	local      *hclsyntax.Attribute
	references []*reference
}

// load reads a module. A folder that does not exist gives an empty one.
func load(dir string) (*module, error) {
	m := &module{dir: dir, files: map[string]*file{}, declared: map[string][]*block{}, taken: map[string]bool{}}
	names, err := tffile.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, name := range names {
		f, err := m.open(name)
		if err != nil {
			return nil, err
		}
		m.index(f)
	}
	return m, nil
}

// open returns a file of the module, which need not exist.
func (m *module) open(name string) (*file, error) {
	if f := m.files[name]; f != nil {
		return f, nil
	}
	f := &file{path: filepath.Join(m.dir, name)}
	src, err := tffile.Read(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := f.parse(src); err != nil {
		return nil, err
	}
	m.files[name] = f
	return f, nil
}

func (m *module) index(f *file) {
	if f.body == nil {
		return
	}
	for _, syntax := range f.body.Blocks {
		if syntax.Type != "locals" {
			m.declare(&block{key: keyOfBlock(syntax), file: f, syntax: syntax})
			continue
		}
		for _, local := range inOrder(syntax.Body.Attributes) {
			m.declare(&block{key: "local." + local.Name, file: f, syntax: syntax, local: local})
		}
	}
}

func (m *module) declare(b *block) {
	b.readReferences()
	m.blocks = append(m.blocks, b)
	if b.key != "" {
		m.declared[b.key] = append(m.declared[b.key], b)
	}
}

func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte)
	})
}

func keyOfBlock(b *hclsyntax.Block) string {
	labels := strings.Join(b.Labels, ".")
	switch b.Type {
	case "resource":
		return labels
	case "variable":
		return "var." + labels
	case "data", "ephemeral", "action", "module", "output":
		return b.Type + "." + labels
	case "provider":
		return providerKey(tfconfig.ProviderRef{Name: labels, Alias: constant(b.Body.Attributes["alias"])})
	}
	return ""
}

func providerKey(ref tfconfig.ProviderRef) string { return "provider." + ref.String() }

// splitAddress returns the module that holds the block of a resource or a module call, and that block's key.
func splitAddress(addr statefile.Addr) (holder []string, key string) {
	for _, step := range addr.Module.Steps() {
		holder = append(holder, step.Name)
	}
	if addr.IsModule() {
		last := len(holder) - 1
		return holder[:last], "module." + holder[last]
	}
	return holder, statefile.Addr{Mode: addr.Mode, Type: addr.Type, Name: addr.Name}.String()
}

func constant(argument *hclsyntax.Attribute) string {
	if argument == nil {
		return ""
	}
	return tffile.Text(argument.Expr)
}

// first returns the block with a key, or nil.
func (m *module) first(key string) *block {
	if all := m.declared[key]; len(all) > 0 {
		return all[0]
	}
	return nil
}

// claim returns a name that no block has under a prefix such as "output.", and takes it.
func (m *module) claim(prefix, wanted string) string {
	name := wanted
	for n := 2; m.taken[prefix+name] || m.first(prefix+name) != nil; n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	m.taken[prefix+name] = true
	return name
}

// add appends generated blocks to a file.
func (m *module) add(name string, blocks ...tfconfig.Block) {
	f := m.configFile(name)
	f.added = append(f.added, f.inOwnLines(string(tfconfig.Render(blocks...))))
}

// configFile is open for a name that load would have read if there were such a file.
func (m *module) configFile(name string) *file {
	// OpenTofu ignores a.tf beside a.tofu.
	if stem, isPlain := strings.CutSuffix(name, ".tf"); isPlain && m.files[stem+".tofu"] != nil {
		return m.configFile(stem + "_more.tf")
	}
	if m.files[name] == nil {
		m.files[name] = &file{path: filepath.Join(m.dir, name)}
	}
	return m.files[name]
}

// refuseJSON objects to a file in JSON that may declare or read a block.
func (m *module) refuseJSON(key string) error {
	names := strings.Split(key, ".")
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		f := m.files[name]
		if !strings.HasSuffix(name, ".json") || !tffile.IsConfig(name) {
			continue
		}
		lacksLabel := func(label string) bool { return !bytes.Contains(f.src, []byte(strconv.Quote(label))) }
		if bytes.Contains(f.src, []byte(key)) || !slices.ContainsFunc(names[len(names)-2:], lacksLabel) {
			return byHand("%s declares or reads %s, and configuration in JSON is not rewritten", f.path, key)
		}
	}
	return nil
}

func (m *module) results() (files []File) {
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		if edited, changed := m.files[name].result(); changed {
			files = append(files, edited)
		}
	}
	return files
}

func (b *block) argument(name string) *hclsyntax.Attribute { return b.syntax.Body.Attributes[name] }

func (b *block) span() span {
	if b.local != nil {
		return spanOf(b.local.SrcRange)
	}
	return spanOf(b.syntax.Range())
}

// name is the block in a message.
func (b *block) name() string {
	return cmp.Or(b.key, "the "+b.syntax.Type+" block")
}
