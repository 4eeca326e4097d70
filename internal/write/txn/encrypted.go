package txn

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file keeps what OpenTofu encrypts from being stored in the clear, in the journal or in another state.

func (s *Side) encrypted() bool { return s.Target.Encrypted() }

// checkStaysEncrypted refuses to write a plain state beside an encrypted one, whose objects it may have been given.
func (t *Txn) checkStaysEncrypted() error { return t.checkGains((*Side).encrypted) }

func (t *Txn) checkGains(isEncrypted func(*Side) bool) error {
	i := slices.IndexFunc(t.Sides, isEncrypted)
	for _, side := range t.Sides {
		if i >= 0 && side.Candidate != nil && !isEncrypted(side) && side.gains() {
			return fmt.Errorf("%s is encrypted and %s is not, so secrets would be stored in the clear. Name a root module that encrypts its state too",
				t.Sides[i].location(), side.location())
		}
	}
	return nil
}

// gains reports whether the proposal does more than take things away.
func (s *Side) gains() bool {
	changes := s.Difference()
	return slices.ContainsFunc(changes.Objects, func(c diff.ObjectChange) bool { return c.Kind == diff.Added || len(c.Attributes) > 0 }) ||
		slices.ContainsFunc(changes.Outputs, func(c diff.OutputChange) bool { return c.Kind != diff.Removed })
}

// seal replaces the record's copies of encrypted states with ciphertext.
func (t *Txn) seal(ctx context.Context, r *journal.Record) error {
	inTheClear := map[*Side]bool{} // Settings may name the method "unencrypted".
	for i, side := range t.writeOrder() {
		sealer, ok := side.session.(backend.Sealer)
		if !ok || side.proposed() == nil {
			continue
		}
		after, err := sealer.Seal(ctx, side.proposed())
		before := side.storedOrNil()
		if err == nil && before != nil {
			before, err = sealer.Seal(ctx, before)
		}
		if err != nil {
			return err
		}
		r.States[i].Before = journal.NewCopy(before)
		r.States[i].After = journal.NewCopy(after)
		inTheClear[side] = !tfrun.IsEncrypted(after)
	}
	if r.Reverts != "" { // An undo only gives back what a state had.
		return nil
	}
	return t.checkGains(func(side *Side) bool { return side.encrypted() && !inTheClear[side] })
}

// decryptAdvice says how to read an encrypted copy by hand.
const decryptAdvice = "To read an encrypted copy, save it as terraform.tfstate in an empty directory, " +
	"put the encryption block that applied then in a main.tf there (or set TF_ENCRYPTION), and run `tofu state pull`"

// LoadState returns one of a state's two copies, decrypted if need be with the keys of its root module. A nil copy gives nil.
func LoadState(ctx context.Context, j *journal.Journal, r *journal.Record, state journal.State, c *journal.Copy, opts locate.Options) ([]byte, error) {
	if state.RootDir == "" {
		return j.Load(r, c)
	}
	return loadWith(ctx, locate.KeysOf(state.Place(), opts), j, r, state, c)
}

func loadWith(ctx context.Context, keys backend.Decrypter, j *journal.Journal, r *journal.Record, state journal.State, c *journal.Copy) ([]byte, error) {
	data, err := j.Load(r, c)
	if err != nil || !tfrun.IsEncrypted(data) {
		return data, err
	}
	data, err = keys.Decrypt(ctx, data)
	if err != nil {
		return nil, fmt.Errorf("cannot decrypt %s: %w\n%s. `tfsurgeon push` stores the result", j.Path(r, c), err, decryptAdvice)
	}
	// A copy of what `state push` stored was encrypted apart from it, so only the record has its serial.
	serial := state.SerialAfter
	if c == state.Before {
		serial = state.SerialBefore
	}
	if serial == 0 { // Ciphertext was copied unread.
		return data, nil
	}
	parsed, err := statefile.Parse(data)
	if err != nil {
		return nil, err
	}
	return sealed.WithSerial(parsed, serial)
}

// load is LoadState. Only a store that encrypts again is given a decrypted copy.
func (t *Txn) load(r *journal.Record, state journal.State, c *journal.Copy) ([]byte, error) {
	if side := t.side(state.Location); side != nil && side.encrypted() {
		if keys, ok := side.Target.Store.(backend.Decrypter); ok {
			return loadWith(context.Background(), keys, t.Journal(), r, state, c)
		}
	}
	return t.Journal().Load(r, c)
}

// noteEncrypted is the note of a finished record, which tells how to read any encrypted copies.
func noteEncrypted(j *journal.Journal, r *journal.Record, sides []*Side) string {
	for i, side := range sides {
		if !side.encrypted() {
			continue
		}
		if data, _ := j.Load(r, r.States[i].After); tfrun.IsEncrypted(data) {
			return decryptAdvice
		}
	}
	return ""
}
