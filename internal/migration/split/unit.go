package split

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/refactor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
)

func checkRootModule(target locate.Target) error {
	unit := target.Unit
	switch {
	case unit == nil:
		return moves.NeedRootModule(target)
	case unit.ModuleDir() == "":
		return byHand("the module of the unit %s is no folder on this machine", unit.Dir)
	case terragrunt.InStack(terragrunt.ConfigOf(unit.Dir)):
		return byHand("a stack generates the unit %s", unit.Dir)
	}
	return nil
}

func byHand(format string, args ...any) error {
	return hint.With(fmt.Errorf(format, args...), "Move the blocks yourself, and leave out %s.", hint.WriteConfig)
}

// newUnit asks Terragrunt about a unit in dir that is made like the source's.
func newUnit(ctx context.Context, sess *session.Session, source locate.Target, dir string) (target destination, err error) {
	seeds, err := refactor.NewUnit(refactor.Root{Dir: source.Unit.ModuleDir(), UnitDir: source.RootDir}, dir)
	if err != nil {
		return target, err
	}
	files := map[string][]byte{}
	for _, file := range seeds {
		files[file.Path] = append([]byte{}, file.After...)
	}
	top := repository.Top(source.RootDir)
	copied, err := terragrunt.Rehearse(ctx, top, files)
	if err != nil {
		return target, err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	unit, err := copied.Load(ctx, dir, source.Unit.Tool(), nil)
	if err != nil {
		return target, err
	}
	found, err := locate.OfUnit(unit, sess.LocateOptions(ctx, locate.Options{Workspace: source.Workspace, Create: true}))
	if err != nil {
		return target, err
	}
	target = destination{isNew: true, inputs: map[string]json.RawMessage{}}
	target.Target = locate.Target{
		Store: found.Store, RootDir: dir, Workspace: found.Workspace, Type: found.Type, Settings: found.Settings, SplitTool: source.Unit.Tool(),
	}
	for name, value := range unit.Inputs() {
		target.inputs[name] = bytes.ReplaceAll(value, []byte(copied.At(top)), []byte(top))
	}
	if location := found.Store.Location(); filepath.IsAbs(location) {
		target.Store = local.New(copied.Real(location))
	}
	isFree, err := holdsNothing(ctx, sess, target.Target)
	if err == nil && (!isFree || strings.HasPrefix(target.Store.Location(), "bridge://")) {
		err = fmt.Errorf("a unit made like the source would use %s, which is taken or out of reach. Write %s yourself, and try again",
			target.Store.Location(), filepath.Join(dir, refactor.UnitFile))
	}
	return target, err
}

// learnTypes notes those of the new outputs, which a unit's variables must have. It reports whether it had lacked any.
func (p *proposer) learnTypes() (learnt bool) {
	producer := p.inReadingOrder()[0]
	state := cmp.Or(producer.Applied, producer.Candidate)
	if p.source.Target.Unit == nil || state == nil {
		return false
	}
	for _, output := range state.Outputs() {
		t, isType := attr.ParseType(output.Type)
		if isType && p.request.Types[output.Name] == "" {
			p.request.Types[output.Name] = typeexpr.TypeString(openType(t))
			learnt = true
		}
	}
	return learnt
}

// openType leaves out the keys and lengths that a value happens to have today. They would hide later elements, and may be secret.
func openType(t cty.Type) cty.Type {
	switch {
	case t.IsPrimitiveType():
		return t
	case t.IsListType():
		return cty.List(openType(t.ElementType()))
	case t.IsSetType():
		return cty.Set(openType(t.ElementType()))
	case t.IsMapType():
		return cty.Map(openType(t.ElementType()))
	}
	return cty.DynamicPseudoType
}
