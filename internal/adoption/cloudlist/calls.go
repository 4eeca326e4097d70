package cloudlist

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/awscall"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// This file takes the routes that ask AWS itself. They stand in for a type's other routes, which come back if the calls cannot be made.

// NoCalls says why AWS itself was not asked for a provider configuration.
type NoCalls struct{ Provider, Reason string }

// addCalls is for a kind that already has its other routes.
func (w *walk) addCalls(k kind) {
	calls := known.Calls()[k.name]
	isSearchedInFull := len(w.routes[k]) > 0 && !w.partly[k]
	if len(calls) == 0 || isSearchedInFull {
		return
	}
	w.spare[k] = w.routes[k]
	w.routes[k] = calls
	if findsAll(calls) {
		delete(w.partly, k)
	} else {
		w.partly[k] = true
	}
}

// signIn opens a client for each provider configuration that needs one.
func (w *walk) signIn() (refusals []NoCalls) {
	needed := w.needed()
	for _, ref := range attr.Keys(w.direct) {
		hasCalls := func(k kind) bool {
			_, has := w.spare[k]
			return has && k.provider == ref
		}
		if !slices.ContainsFunc(needed, hasCalls) {
			continue
		}
		err := w.openClient(ref)
		if err != nil {
			refusals = append(refusals, NoCalls{ref, err.Error()})
		}
		for k := range w.spare {
			if hasCalls(k) && !w.canCall(k) {
				delete(w.spare, k)
				delete(w.routes, k)
				delete(w.partly, k)
				w.addRoutes(k)
				if err == nil && !w.searches(k) && !w.partly[k] {
					w.routes[k] = nil
					w.skip(k, "its search needs the account's ID: unset skip_requesting_account_id")
				}
			}
		}
	}
	return refusals
}

// canCall reports whether the client has all that a kind's calls need.
func (w *walk) canCall(k kind) bool {
	client := w.direct[k.provider].aws
	needsAccount := slices.ContainsFunc(w.routes[k], func(route known.Route) bool { return route.NeedsAccount() })
	return client != nil && (client.Account != "" || !needsAccount)
}

// openClient tries only once.
func (w *walk) openClient(ref string) error {
	provider := w.direct[ref]
	if provider.aws != nil || provider.signInErr != nil {
		return provider.signInErr
	}
	provider.signInErr = w.patiently(func(ctx context.Context, _ func()) error {
		read, err := provider.ReadData(ctx, "aws_region", map[string]any{})
		if err != nil {
			return fmt.Errorf("the provider cannot tell its region: %w", err)
		}
		region := jsonspan.Value(read)
		account := func() (string, error) {
			identity, err := provider.ReadData(ctx, "aws_caller_identity", map[string]any{})
			return jsonspan.Value(identity).Key("account_id").Str(), err
		}
		model := awscall.Provider{Setup: provider.Setup, Region: cmp.Or(region.Key("region").Str(), region.Key("name").Str()), Account: account}
		provider.aws, err = awscall.Open(ctx, model, w.Within["region"])
		return err
	})
	return provider.signInErr
}

// takeCall adds the objects that a call names, including those of the pages before a failure.
func (w *walk) takeCall(l list) error {
	scopes, callErr := w.itemsOfCall(l)
	missed, readErr := w.takeItems(l, scopes)
	if err := cmp.Or(callErr, readErr); err != nil {
		return err
	}
	return w.explainUnread(l, missed)
}

// itemsOfCall gives the scope of each item.
func (w *walk) itemsOfCall(l list) ([][]byte, error) {
	client := w.direct[l.provider].aws
	scope := client.Scope(l.scope)
	var scopes [][]byte
	count := 0
	err := w.patiently(func(ctx context.Context, alive func()) error {
		return client.List(ctx, l.route, scope, func(items []jsonspan.Value) error {
			alive()
			for _, item := range items {
				if l.route.Only.Hold(item) {
					scopes = append(scopes, jsonspan.Style{}.SetKey(scope, "item", item))
				}
			}
			count += max(len(items), 1) // Empty pages must end too.
			if count >= limit {
				return fmt.Errorf("only its first %d objects were listed", limit)
			}
			return nil
		})
	})
	return scopes, err
}

// restoreSpareRoutes lets a kind whose call has failed find what it can by other means. It still counts as failed.
func (w *walk) restoreSpareRoutes() {
	for k, spare := range w.spare {
		if w.failures[k] != "" {
			w.routes[k] = slices.Concat(w.routes[k], spare)
			w.partly[k] = true
			delete(w.spare, k)
		}
	}
}
