package kubernetes

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// write replaces the pieces that were found. Each of its requests is conditional.
type write struct {
	store    *store
	found    pieces
	contents [][]byte
	// hasBegun means that a Secret has been changed.
	hasBegun bool
}

func (w *write) run(ctx context.Context, data []byte) error {
	surplus := w.surplus()
	if len(w.contents) == 1 && len(surplus) == 0 {
		return w.put(ctx, 0, w.contents[0])
	}
	if err := w.rehearse(ctx); err != nil {
		return fmt.Errorf("writing %s: %w", w.store.Location(), err)
	}
	steps := []fault.Step{{Name: "kubernetes.spoil", Do: func() error { return w.put(ctx, 0, backend.Interrupted(data)) }}}
	for number := 1; number < len(w.contents); number++ {
		steps = append(steps, fault.Step{Name: "kubernetes.piece", Do: func() error { return w.put(ctx, number, w.contents[number]) }})
	}
	for _, number := range surplus {
		steps = append(steps, fault.Step{Name: "kubernetes.surplus", Do: func() error { return w.remove(ctx, number) }})
	}
	steps = append(steps, fault.Step{Name: "kubernetes.first", Do: func() error { return w.put(ctx, 0, w.contents[0]) }})
	return fault.Run(ctx, steps...)
}

// surplus lists the pieces to delete, last first, because Terraform takes a gap in the numbers for no state or crashes.
func (w *write) surplus() []int {
	numbers := slices.DeleteFunc(w.found.numbers(), func(number int) bool { return number < len(w.contents) })
	slices.Reverse(numbers)
	return numbers
}

// rehearse meets a missing permission, a quota or a name that is taken while the old state is still whole.
func (w *write) rehearse(ctx context.Context) error {
	api := w.store.api
	var trials []request
	for number, content := range w.contents {
		trials = append(trials, api.saving(secrets, w.piece(number, content)))
	}
	for _, number := range w.surplus() {
		trials = append(trials, api.deleting(secrets, w.found[number]))
	}
	for _, trial := range trials {
		if _, err := api.call(ctx, trial.asTrial(), nil); err != nil {
			return err
		}
	}
	return nil
}

// piece returns a Secret as it is to be stored.
func (w *write) piece(number int, content []byte) object {
	secret := w.found[number]
	if !secret.exists() {
		// A URL may leave out labels that the root module searches by.
		labels := w.store.labels()
		maps.Copy(labels, w.found[0].Metadata.Labels)
		secret.Metadata = metadata{Name: w.store.pieceName(number), Labels: labels, Annotations: map[string]string{"encoding": "gzip"}}
	}
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	data[dataKey] = content
	secret.Data = data
	return secret
}

func (w *write) put(ctx context.Context, number int, content []byte) error {
	api := w.store.api
	var saved object
	unsure, err := api.call(ctx, api.saving(secrets, w.piece(number, content)), &saved)
	if err != nil && unsure {
		detached, cancel := backend.Detach(ctx)
		defer cancel()
		stored, readErr := api.get(detached, secrets, w.store.pieceName(number))
		if readErr != nil {
			return fmt.Errorf("a write of %s may have been stored, but its answer was lost: %w", w.store.Location(), readErr)
		}
		if bytes.Equal(stored.Data[dataKey], content) {
			saved = stored
			err = nil
		}
	}
	if err != nil {
		return w.explain(err, unsure)
	}
	w.found[number] = saved
	w.hasBegun = true
	return nil
}

func (w *write) remove(ctx context.Context, number int) error {
	api := w.store.api
	unsure, err := api.call(ctx, api.deleting(secrets, w.found[number]), nil)
	if err != nil && !isMissing(err, secrets) {
		return w.explain(err, unsure)
	}
	return nil
}

// explain returns ErrChanged only if nothing has been written.
func (w *write) explain(err error, unsure bool) error {
	location := w.store.Location()
	switch {
	case w.hasBegun, !isOutdated(err, secrets):
		return fmt.Errorf("writing %s: %w", location, err)
	case unsure:
		return backend.OutcomeUnknown(location)
	}
	return backend.Changed(location)
}
