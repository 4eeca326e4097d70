package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Outcome is an explained plan, and its JSON.
type Outcome struct {
	*Report
	Stale       bool   `json:"stale"`
	StaleReason string `json:"stale_reason,omitempty"`
}

// Run explains what a plan of the session's state does to address, or to everything for "". planFile is
// a saved plan, its JSON, or "" to plan afresh. A plan that fails midway gives both an Outcome and an error.
func Run(ctx context.Context, sess *session.Session, address, planFile string) (*Outcome, error) {
	target, err := sess.Target(ctx)
	if err != nil {
		return nil, err
	}
	state, err := sess.ReadState(ctx, target)
	if errors.Is(err, backend.ErrNoState) && target.RootDir != "" {
		sess.Warnf("no state is stored at %s", target.Store.Location())
	} else if err != nil {
		return nil, err
	}

	var request Request
	var failure error
	if planFile == "" {
		request, failure = planAfresh(ctx, sess, target, state)
	} else {
		request, failure = readPlan(ctx, sess, target, sess.InputPath(planFile))
	}
	var outages []Outage
	if rejection, ok := errors.AsType[*tfrun.Error](failure); ok && planFile == "" && state != nil {
		failed := failedPlan{sess: sess, target: target, state: state, failure: rejection, unfinished: request.Plan}
		outages = failed.outages(ctx)
		failure = failed.pointToDoctor(failure)
	}
	// onlyOutages is the outcome where the plan has nothing else to explain.
	var onlyOutages *Outcome
	if len(outages) > 0 && ctx.Err() == nil {
		onlyOutages = &Outcome{Report: &Report{Objects: []Explanation{}, Outages: outages}}
	}
	if request.Plan == nil {
		return onlyOutages, failure
	}
	outcome := &Outcome{}
	if planFile != "" {
		outcome.StaleReason, err = Stale(request.Plan, state)
		if err != nil {
			return nil, err
		}
	}
	outcome.Stale = outcome.StaleReason != ""
	if outcome.Stale {
		sess.Warnf("the plan is stale: %s. What follows was true when it was made%s.", outcome.StaleReason, sess.Hintf("; without %s, explain plans afresh", hint.Plan))
	}

	request.Address = address
	request.State = state
	request.Current = !outcome.Stale && failure == nil
	outcome.Report, err = Explain(ctx, request)
	err = cmp.Or(err, ctx.Err())
	switch {
	case err != nil:
		return onlyOutages, cmp.Or(failure, err)
	case failure == nil:
		return outcome, nil
	case !outcome.HasChanges():
		return onlyOutages, failure
	}
	outcome.Outages = outages
	return outcome, fmt.Errorf("%w\nWhat was explained is as far as the plan got", failure)
}

// RequestFor is the Request, short of its State, for a plan that the session's Terraform has made or read.
func RequestFor(ctx context.Context, sess *session.Session, target locate.Target, plan *tfplan.Plan) Request {
	runner := sess.Runner(target)
	return Request{
		Plan: plan, Secrets: sess.Secrets(target), Scrub: sess.Scrub, Invocation: newInvocation(sess, target, runner.IsOpenTofu(ctx)),
		Schema: func(source, resourceType string) *tfjson.Schema {
			schema, _ := runner.Schema(ctx, source, resourceType) // Without one, noise is told from the configuration alone.
			return schema
		},
		VerifyWithout: func(state *statefile.State, o *statefile.Object) (*verify.Verdict, error) {
			return verifyWithout(ctx, runner, state, []*statefile.Object{o}, nil)
		},
		Config: func(ctx context.Context) *tfconfig.Config {
			dir, err := runner.ConfigDir(ctx)
			if err != nil {
				return nil
			}
			return loadConfig(cmp.Or(runner.InstalledDir(), dir), runner.IsOpenTofu(ctx))
		},
	}
}

// loadConfig gives nil for a configuration that cannot be read. A plan can be explained without one.
func loadConfig(dir string, openTofu bool) *tfconfig.Config {
	config, _ := tfconfig.Load(dir, openTofu)
	return config
}

// planAfresh also gives a plan that fails midway, as on prevent_destroy.
func planAfresh(ctx context.Context, sess *session.Session, target locate.Target, state *statefile.State) (Request, error) {
	var in tfrun.Input
	if state != nil {
		in.State = state.Text()
	}
	runner := sess.Runner(target)
	plan, err := runner.Plan(ctx, in)
	if _, failed := errors.AsType[*tfrun.Error](err); failed && ctx.Err() == nil {
		plan, _ = runner.Unfinished(ctx, in) // the first error is the one to tell
	}
	if plan == nil {
		return Request{}, err
	}
	return RequestFor(ctx, sess, target, plan), err
}

func readPlan(ctx context.Context, sess *session.Session, target locate.Target, path string) (Request, error) {
	data, err := textenc.MaxState.ReadFile(path)
	if err != nil {
		return Request{}, fmt.Errorf("the plan cannot be read: %w", err)
	}
	var request Request
	if tfrun.IsSavedPlan(data) {
		request, err = fromSavedPlan(ctx, sess, target, data)
	} else {
		request, err = fromPlanJSON(sess, target, data)
	}
	if err != nil {
		return Request{}, hint.With(fmt.Errorf("%s: %w", path, err),
			"%s takes what 'terraform plan -out FILE' saved, with the same Terraform and providers, or what 'terraform show -json FILE' prints.", hint.Plan)
	}
	if request.Plan.Errored {
		err = errors.New("that plan failed before it was finished, and cannot be applied. It does not record why")
	}
	return request, hint.With(err, "Without %s, explain plans afresh and shows the error.", hint.Plan)
}

func fromSavedPlan(ctx context.Context, sess *session.Session, target locate.Target, data []byte) (Request, error) {
	plan, err := sess.Runner(target).ShowSaved(ctx, data)
	if err != nil {
		return Request{}, err
	}
	return RequestFor(ctx, sess, target, plan), nil
}

// fromPlanJSON runs no program, so it has only the schemas that are cached.
func fromPlanJSON(sess *session.Session, target locate.Target, data []byte) (Request, error) {
	text, err := textenc.MaxState.Text(data)
	if err != nil {
		return Request{}, err
	}
	plan, err := tfplan.Parse(text)
	if err != nil {
		return Request{}, err
	}
	root := sess.Root(target)
	return Request{
		Plan: plan, Secrets: sess.Secrets(target), Scrub: sess.Scrub, Invocation: newInvocation(sess, target, tfrun.BelongsToOpenTofu(root.Dir)),
		Schema: func(source, resourceType string) *tfjson.Schema {
			schema, _ := tfrun.CachedSchema(root, source, resourceType)
			return schema
		},
		Config: func(context.Context) *tfconfig.Config {
			dir := root.InitialisedDir()
			return loadConfig(dir, tfrun.BelongsToOpenTofu(dir))
		},
	}, nil
}
