package refactor

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// UnitFile makes a folder a Terragrunt unit.
const UnitFile = "terragrunt.hcl"

// NewUnit gives the files that decide where a new unit in dir keeps its state.
func NewUnit(source Root, dir string) ([]File, error) {
	from, fromHome, err := source.open()
	if err != nil {
		return nil, err
	}
	to, err := load(dir)
	if err != nil {
		return nil, err
	}
	if err := seedUnit(from, fromHome, to); err != nil {
		return nil, err
	}
	return to.results(), nil
}

// open reads the root module, and the folder with its lock file and values. Only for a unit can they differ.
func (root Root) open() (m, home *module, err error) {
	m, err = load(root.Dir)
	if err != nil || root.UnitDir == "" || root.UnitDir == root.Dir {
		return m, m, err
	}
	home, err = load(root.UnitDir)
	return m, home, err
}

// seedUnit starts a unit as a copy of the source's, whose module is in its own folder.
func seedUnit(from, fromHome, to *module) error {
	model, err := fromHome.open(UnitFile)
	if err != nil {
		return err
	}
	if model.src == nil {
		return byHand("%s has no %s to make the new unit from", fromHome.dir, UnitFile)
	}
	var splices []splice
	for _, b := range model.body.Blocks {
		source := b.Body.Attributes["source"]
		switch {
		case b.Type == "terraform" && source != nil && len(b.Body.Attributes)+len(b.Body.Blocks) == 1:
			splices = append(splices, splice{model.withBlankLine(b), ""})
		case b.Type == "terraform" && source != nil:
			splices = append(splices, splice{model.withComments(spanOf(source.SrcRange)), ""})
		}
		for _, name := range []string{"config_path", "path"} {
			argument := b.Body.Attributes[name]
			isPlace := b.Type == "dependency" || b.Type == "include"
			if place := constant(argument); isPlace && place != "" && isRelative(place) {
				splices = append(splices, splice{spanOf(argument.Expr.Range()), tfconfig.Quote(pathBetween(to.dir, filepath.Join(fromHome.dir, place)))})
			}
		}
	}
	seeded := &file{path: filepath.Join(to.dir, UnitFile), isSeeded: true}
	if err := seeded.parse([]byte(model.spliced(span{0, len(model.src)}, splices))); err != nil {
		return err
	}
	to.files[UnitFile] = seeded
	// Terragrunt completes a backend block that it does not generate.
	for _, b := range from.blocks {
		for _, nested := range b.syntax.Body.Blocks {
			if b.syntax.Type == "terraform" && nested.Type == "backend" {
				to.add("backend.tf", tfconfig.Block{Type: "terraform", Blocks: []tfconfig.Block{{Type: "backend", Labels: nested.Labels}}})
			}
		}
	}
	return nil
}

// dependency passes the outputs of one unit to another, as inputs.
type dependency struct {
	module *module
	unit   *file
	// name is the dependency block's. It is "" until one is needed.
	name string
	// producer is the other unit's folder.
	producer string
	// variables has the name of the one that gets each output.
	variables map[string]string
	inputs    []string
}

func newDependency(m, home *module, producer string) (*dependency, error) {
	unit, err := home.open(UnitFile)
	if err == nil && unit.src == nil && !unit.isSeeded {
		err = byHand("%s has no %s to add a dependency to", home.dir, UnitFile)
	}
	return &dependency{module: m, unit: unit, producer: producer, variables: map[string]string{}}, err
}

// declare returns the name of a dependency block for the producer.
func (d *dependency) declare() string {
	if d.name != "" {
		return d.name
	}
	dir := filepath.Dir(d.unit.path)
	taken := map[string]bool{}
	for _, b := range d.unit.body.Blocks {
		place := constant(b.Body.Attributes["config_path"])
		if b.Type == "dependency" && filepath.Join(dir, place) == d.producer {
			d.name = strings.Join(b.Labels, "")
		}
		taken[b.Type+"."+strings.Join(b.Labels, "")] = true
	}
	if d.name != "" {
		return d.name
	}
	d.name = (&module{taken: taken}).claim("dependency.", nameOfFolder(d.producer))
	block := tfconfig.Block{Type: "dependency", Labels: []string{d.name}, Attrs: []tfconfig.Attr{{Name: "config_path", Value: pathBetween(dir, d.producer)}}}
	d.unit.added = append(d.unit.added, d.unit.inOwnLines(string(tfconfig.Render(block))))
	return d.name
}

// read returns the expression for an output. Terragrunt passes inputs as text, so the variable needs the output's own type.
func (d *dependency) read(output, reading, typeText string, sensitive bool) string {
	if d.variables[output] == "" {
		name := d.module.claim("var.", output)
		variable := tfconfig.Block{Type: "variable", Labels: []string{name}}
		if typeText != "" {
			variable.Attrs = append(variable.Attrs, tfconfig.Attr{Name: "type", Value: tfconfig.Expr(typeText)})
		}
		if sensitive {
			variable.Attrs = append(variable.Attrs, tfconfig.Attr{Name: "sensitive", Value: true})
		}
		d.module.add("variables.tf", variable)
		d.inputs = append(d.inputs, name+" = "+reading)
		d.variables[output] = name
	}
	return "var." + d.variables[output]
}

// finish adds the new inputs to the unit's.
func (d *dependency) finish() {
	if len(d.inputs) == 0 {
		return
	}
	object := d.unit.inOwnLines(tfconfig.Literal(tfconfig.Expr("{\n" + strings.Join(d.inputs, "\n") + "\n}")))
	inputs := d.unit.body.Attributes["inputs"]
	if inputs == nil {
		d.unit.added = append(d.unit.added, "inputs = "+object+d.unit.newline())
		return
	}
	at := spanOf(inputs.Expr.Range())
	_, isObject := inputs.Expr.(*hclsyntax.ObjectConsExpr)
	closing := d.unit.lineStart(at.end - 1)
	if isObject && strings.TrimSpace(d.unit.text(span{closing, at.end})) == "}" {
		d.unit.replace(span{closing, closing}, strings.TrimSuffix(strings.TrimPrefix(object, "{"), "}"))
		return
	}
	d.unit.replace(span{at.start, at.start}, "merge(")
	d.unit.replace(span{at.end, at.end}, ", "+object+")")
}
