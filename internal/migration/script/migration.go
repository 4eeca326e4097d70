package script

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Scripts reads the named files, relative ones from the migration directory, and reports the problems of all at once.
func (r Reader) Scripts(s *Settings, names ...string) ([]*Script, error) {
	var scripts []*Script
	var errs []error
	for _, name := range names {
		path := within(s.MigrationDir, name)
		key := keyOf(s.MigrationDir, name)
		data, err := readFile(path, textenc.MaxScript)
		var script *Script
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w%s", err, r.missingHint(s, name))
		} else if err == nil {
			script, err = r.Parse(path, data)
		}
		if err == nil && slices.ContainsFunc(scripts, func(other *Script) bool { return other.Key == key }) {
			err = &Error{File: path, Err: errors.New("the file is named twice")}
		}
		if errs = append(errs, err); err == nil {
			scripts = append(scripts, script)
			script.Key = key
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return scripts, nil
}

// missingHint recognises a tfmigrate subcommand, and a path that was completed by the shell.
func (r Reader) missingHint(s *Settings, name string) string {
	if flag, ok := map[string]string{"plan": "--dry-run", "apply": "--yes", "list": "--status"}[name]; ok {
		return fmt.Sprintf("; tfmigrate's %s is `tfsurgeon run %s`", name, flag)
	}
	if _, err := os.Stat(within(r.Dir, name)); err == nil {
		return "; a relative name starts from migration_dir, which is " + s.MigrationDir
	}
	return ""
}

// Parse reads one migration. The file's extension picks the syntax.
func (r Reader) Parse(file string, data []byte) (*Script, error) {
	d, err := r.open(file, data)
	if err != nil {
		return nil, err
	}
	script, list := d.migration()
	if list != nil && len(script.Actions) == 0 && !d.hasActions(list) {
		d.fail(list.Range().Start.Line, "actions is required, and must not be empty")
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	return script, nil
}

// hasActions is true of a list that is broken too, which has been reported already.
func (d *document) hasActions(list hcl.Expression) bool {
	value, diags := list.Value(d.context)
	return diags.HasErrors() || (!value.IsNull() && (!value.CanIterateElements() || value.LengthInt() > 0))
}

// migration returns the script, and the expression of its actions if its type has any.
func (d *document) migration() (script *Script, list hcl.Expression) {
	block := d.only("migration", "type", "name")
	if block == nil {
		return nil, nil
	}
	script = &Script{File: d.file, Key: d.file, Type: Type(block.Labels[0]), Name: block.Labels[1]}
	switch script.Type {
	case State:
		list = d.state(block, script)
	case MultiState:
		list = d.multiState(block, script)
	case Backend:
		d.backend(block, script)
	default:
		d.fail(block.DefRange.Start.Line, "%q is no type of migration; there are state, multi_state and backend", script.Type)
	}
	if list != nil {
		script.Actions = d.actions(list, script.Type)
	}
	return script, list
}

func newSide(dir, workspace string, skipPlan bool) Side {
	return Side{Dir: cmp.Or(dir, "."), Workspace: cmp.Or(workspace, backend.DefaultWorkspace), SkipPlan: skipPlan}
}

func (d *document) state(block *hcl.Block, s *Script) hcl.Expression {
	var body struct {
		Actions    hcl.Expression `hcl:"actions"`
		Dir        string         `hcl:"dir,optional"`
		Workspace  string         `hcl:"workspace,optional"`
		Force      bool           `hcl:"force,optional"`
		SkipPlan   bool           `hcl:"skip_plan,optional"`
		ToSkipPlan bool           `hcl:"to_skip_plan,optional"`
		Outputs    bool           `hcl:"allow_output_changes,optional"`
	}
	d.check(gohcl.DecodeBody(block.Body, d.context, &body))
	s.Sides = []Side{newSide(body.Dir, body.Workspace, body.SkipPlan || body.ToSkipPlan)}
	s.Force = body.Force
	s.AllowOutputChanges = body.Outputs
	if body.ToSkipPlan {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: to_skip_plan is deprecated in a state migration; write skip_plan", d.file, block.DefRange.Start.Line))
	}
	return body.Actions
}

func (d *document) multiState(block *hcl.Block, s *Script) hcl.Expression {
	var body struct {
		Actions       hcl.Expression `hcl:"actions"`
		FromDir       string         `hcl:"from_dir"`
		ToDir         string         `hcl:"to_dir"`
		FromWorkspace string         `hcl:"from_workspace,optional"`
		ToWorkspace   string         `hcl:"to_workspace,optional"`
		FromSkipPlan  bool           `hcl:"from_skip_plan,optional"`
		ToSkipPlan    bool           `hcl:"to_skip_plan,optional"`
		Force         bool           `hcl:"force,optional"`
		Outputs       bool           `hcl:"allow_output_changes,optional"`
	}
	whole := d.check(gohcl.DecodeBody(block.Body, d.context, &body))
	s.Sides = []Side{newSide(body.FromDir, body.FromWorkspace, body.FromSkipPlan), newSide(body.ToDir, body.ToWorkspace, body.ToSkipPlan)}
	s.Force = body.Force
	s.AllowOutputChanges = body.Outputs
	if whole && d.sameState(s.Sides[0], s.Sides[1]) {
		d.fail(block.DefRange.Start.Line, "both sides are the same state; use a state migration")
	}
	return body.Actions
}

func (r Reader) sameState(a, b Side) bool {
	return a.Workspace == b.Workspace && realPath(within(r.Dir, a.Dir)) == realPath(within(r.Dir, b.Dir))
}

func (d *document) backend(block *hcl.Block, s *Script) {
	var body struct {
		Source          string   `hcl:"source"`
		Destination     string   `hcl:"destination"`
		Workspace       string   `hcl:"workspace,optional"`
		ToWorkspace     string   `hcl:"to_workspace,optional"`
		AllWorkspaces   bool     `hcl:"all_workspaces,optional"`
		Overwrite       bool     `hcl:"overwrite,optional"`
		Discard         []string `hcl:"discard,optional"`
		DropProtections []string `hcl:"drop_protections,optional"`
		RetireSource    bool     `hcl:"retire_source,optional"`
		SkipPlan        bool     `hcl:"skip_plan,optional"`
	}
	whole := d.check(gohcl.DecodeBody(block.Body, d.context, &body))
	line := block.DefRange.Start.Line
	switch {
	case whole && (body.Source == "" || body.Destination == ""):
		d.fail(line, "source and destination must not be empty")
	case body.AllWorkspaces && body.Workspace+body.ToWorkspace != "":
		d.fail(line, "all_workspaces cannot go with workspace or to_workspace")
	}
	s.Copy = new(Copy(body))
}

func (d *document) actions(list hcl.Expression, kind Type) (actions []Action) {
	add := func(expr hcl.Expression, text string) {
		action := Action{File: d.file, Line: expr.Range().Start.Line}
		err := d.readAction(&action, text)
		switch moves := slices.Contains([]string{"mv", "xmv", "move"}, action.Verb); {
		case (action.Verb == "xmv" || action.Verb == "move") && d.interpolatesNumber(expr):
			err = errors.New("HCL turns ${1} into the digit 1; write $${1} for a capture")
		case err == nil && action.Verb == "set" && d.losesEscapes(expr, text):
			err = errors.New("a variable holds a backslash or a quote, which would be lost as the action is split into words; give it with --value-env NAME")
		case err == nil && kind == MultiState && !moves:
			err = errors.New("a multi_state migration takes only mv, xmv and move")
		}
		if err != nil {
			d.problems = append(d.problems, &Error{File: d.file, Line: action.Line, Action: action.Text, Err: err})
			return
		}
		actions = append(actions, action)
	}
	elements, diags := hcl.ExprList(list)
	if diags.HasErrors() { // not written out: a for expression, say
		var texts []string
		if d.check(gohcl.DecodeExpression(list, d.context, &texts)) {
			for _, text := range texts {
				add(list, text)
			}
		}
	}
	for _, element := range elements {
		var text string
		if d.check(gohcl.DecodeExpression(element, d.context, &text)) {
			add(element, text)
		}
	}
	return actions
}

// losesEscapes reports a variable whose value is in the action's text, but in none of its words.
func (d *document) losesEscapes(expr hcl.Expression, text string) bool {
	words, _ := Split(text) // It has been read.
	for _, variable := range expr.Variables() {
		value, diags := variable.TraverseAbs(d.context)
		if diags.HasErrors() || value.Type() != cty.String {
			continue
		}
		given := value.AsString()
		isKept := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, given) })
		if strings.ContainsAny(given, `\'"`) && strings.Contains(text, given) && !isKept {
			return true
		}
	}
	return false
}

// interpolatesNumber finds a ${1} that was meant for the action and not for HCL.
func (d *document) interpolatesNumber(expr hcl.Expression) (found bool) {
	native, ok := expr.(hclsyntax.Expression)
	if !ok {
		raw, _ := expr.Value(nil) // With no context, a JSON string stays as it is written.
		if raw.Type() != cty.String {
			return false
		}
		native, _ = tffile.ParseTemplate(d.file, []byte(raw.AsString()))
	}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		if template, ok := node.(*hclsyntax.TemplateExpr); ok {
			for _, part := range template.Parts {
				literal, ok := part.(*hclsyntax.LiteralValueExpr)
				found = found || (ok && literal.Val.Type() == cty.Number)
			}
		}
		return nil
	})
	return found
}
