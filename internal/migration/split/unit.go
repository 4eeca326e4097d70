package split

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"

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

// stateOfNewUnit asks Terragrunt where a unit in dir that is made like the source's would keep its state.
func stateOfNewUnit(ctx context.Context, sess *session.Session, source locate.Target, dir string) (target locate.Target, err error) {
	seeds, err := refactor.NewUnit(refactor.Root{Dir: source.Unit.ModuleDir(), UnitDir: source.RootDir}, dir)
	if err != nil {
		return target, err
	}
	files := map[string][]byte{}
	for _, file := range seeds {
		files[file.Path] = append([]byte{}, file.After...)
	}
	copied, err := terragrunt.Rehearse(ctx, repository.Top(source.RootDir), files)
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
	target = locate.Target{Store: found.Store, RootDir: dir, Workspace: found.Workspace, Type: found.Type, Settings: found.Settings}
	if location := found.Store.Location(); filepath.IsAbs(location) {
		target.Store = local.New(copied.Real(location))
	}
	isFree, err := holdsNothing(ctx, sess, target)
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
			p.request.Types[output.Name] = strings.NewReplacer(",", ", ", "=", " = ", "{", "{ ", "}", " }").Replace(typeexpr.TypeString(t))
			learnt = true
		}
	}
	return learnt
}
