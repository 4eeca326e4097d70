package cloudlist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/awscall"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Types are searched side by side, so that one whose API does not answer holds up no other. Each keeps to a few calls, to spare its API's quota.
const callsPerType = 4

// connection is a provider configuration that can be called.
type connection struct {
	*providercall.Provider
	finder *importid.Finder
	// aws is nil until a route needs it.
	aws *awscall.Client
	// signInErr is why aws stays nil.
	signInErr error
	// typesByLetters has the resource types by their names without underscores.
	typesByLetters func() map[string]string
}

func (w *walk) addDirect(ref string, provider *providercall.Provider) {
	w.direct[ref] = &connection{
		Provider: provider, finder: importid.NewFinder(provider),
		typesByLetters: sync.OnceValue(func() map[string]string { return typesByLetters(provider.ResourceTypes()) }),
	}
	for _, name := range provider.ResourceTypes() {
		k := kind{ref, name}
		if schema := provider.ListBlock(name); schema != nil {
			w.schemas[k] = schema
		} else if !w.ListsOnly && known.Of(name).ListedAs == "" {
			w.addRoutes(k)
			w.addCalls(k)
		}
	}
}

// callAll settles every list: with its objects, or with why it failed.
func (w *walk) callAll(lists []list) error {
	inParallel(lists, func(l list) kind { return l.kind }, func(l list) {
		if w.hasFailed(l.kind) {
			return // The other parents would each take as long to fail.
		}
		call := w.callList
		if l.route != nil {
			call = w.takeRoute
		}
		if err := call(l); err != nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.failCall(l, err)
		}
	})
	return w.ctx.Err()
}

// inParallel runs up to callsPerType jobs of each kind at once.
func inParallel[T any](jobs []T, kindOf func(T) kind, run func(T)) {
	byKind := map[kind][]T{}
	for _, job := range jobs {
		byKind[kindOf(job)] = append(byKind[kindOf(job)], job)
	}
	var all sync.WaitGroup
	for _, alike := range byKind {
		all.Go(func() {
			var group errgroup.Group
			group.SetLimit(callsPerType)
			for _, job := range alike {
				group.Go(func() error { run(job); return nil })
			}
			_ = group.Wait() // No job gives an error.
		})
	}
	all.Wait()
}

var errSilent = errors.New("silent")

// hasFailed reports a kind whose API has stopped answering.
func (w *walk) hasFailed(k kind) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failures[k] == w.silence()
}

func (w *walk) silence() string {
	return fmt.Sprintf("it failed, or gave no answer in %s (see --list-timeout)", w.Timeout)
}

// failCall is called with w.mu held. A route that could only have found some objects is no loss worth an exit code.
func (w *walk) failCall(l list, err error) {
	reason := strings.Join(strings.Fields(err.Error()), " ")
	if errors.Is(err, errSilent) {
		reason = w.silence()
	}
	if l.route != nil && l.route.Partial {
		w.skip(l.kind, reason)
	} else {
		w.fail(l.kind, reason)
	}
}

// patiently ends a call that has shown no sign of life for the length of the timeout.
func (w *walk) patiently(call func(ctx context.Context, alive func()) error) error {
	ctx, cancel := context.WithCancelCause(w.ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(w.Timeout, func() { cancel(errSilent) })
	defer watchdog.Stop()
	err := call(ctx, func() { watchdog.Reset(w.Timeout) })
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (w *walk) callList(l list) error {
	arguments := providercall.Arguments{}
	for name, value := range w.argumentsOf(l) {
		arguments[name] = value
		if w.schemas[l.kind].Block.Attributes[name].AttributeType.IsCollectionType() {
			arguments[name] = []string{value}
		}
	}
	var found []tfrun.Listed
	err := w.patiently(func(ctx context.Context, alive func()) error {
		return w.direct[l.provider].List(ctx, l.name, arguments, limit, func(o providercall.Object) {
			alive()
			w.announce(l.kind)
			found = append(found, tfrun.Listed{DisplayName: o.DisplayName, Identity: fieldsOf(o.Identity), Values: o.Attributes})
		})
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.keep(l, found)
	return err
}

func (w *walk) announce(k kind) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.count++
	w.progress(tfrun.Event{Phase: tfrun.PhaseList, Address: k.name, Count: w.count})
}

// find reads the object with an import ID.
func (w *walk) find(k kind, id string) (found providercall.Object, err error) {
	err = w.patiently(func(ctx context.Context, _ func()) (err error) {
		if id == "" {
			found, err = w.direct[k.provider].FindByIdentity(ctx, k.name, providercall.Arguments{})
		} else {
			found, err = w.direct[k.provider].Find(ctx, k.name, importid.InRegion(k.name, id, w.Within["region"]))
		}
		return err
	})
	if values, _ := attr.Decoded(found.Attributes).(attr.Object); err == nil && importid.IsDeleted(k.name, values) {
		return providercall.Object{}, providercall.ErrAbsent
	}
	return found, err
}

// add keeps an object that was found by other means than a list.
func (w *walk) add(k kind, id string, found providercall.Object, isAttested bool) {
	w.announce(k)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.objects[k] = append(w.objects[k], Object{
		Type: k.name, Provider: k.provider, ID: id, Identity: fieldsOf(found.Identity), Values: found.Attributes, DisplayName: displayName(found, id),
		IsAttested: isAttested,
	})
}

func displayName(found providercall.Object, id string) string {
	values := fieldsOf(found.Attributes)
	return cmp.Or(fieldsOf(values["tags"]).text("Name"), values.text("name"), id)
}

// supplyIDs gives an import ID to the objects that have only an identity, for a tool that cannot import by one.
func (w *walk) supplyIDs() {
	type job struct {
		kind
		*Object
	}
	var first, rest []job
	for k, objects := range w.objects {
		for i := range objects {
			switch {
			case w.takesIdentities || objects[i].ID != "" || objects[i].Values == nil || w.direct[k.provider] == nil || !w.wants(k.name):
			case i == 0:
				first = append(first, job{k, &objects[i]})
			default:
				rest = append(rest, job{k, &objects[i]})
			}
		}
	}
	for _, jobs := range [][]job{first, rest} { // The first of each type teaches the format.
		inParallel(jobs, func(j job) kind { return j.kind }, func(j job) {
			listed := providercall.Object{Type: j.Type, Attributes: j.Values, Identity: attr.Encode(j.Identity)}
			j.ID = w.direct[j.provider].finder.IDOf(w.ctx, listed, w.Within["region"])
		})
	}
}
