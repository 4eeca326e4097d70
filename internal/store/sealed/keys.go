package sealed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Cipher is what tfrun.Cipher does.
type Cipher interface {
	Encrypt(ctx context.Context, state []byte) ([]byte, error)
	Decrypt(ctx context.Context, stored []byte) ([]byte, error)
	KeyProviders() []tfrun.KeyProvider
}

// ErrInTheClear means that the settings' method for writing is "unencrypted".
var ErrInTheClear = errors.New("the encryption settings would store it in the clear. Give `state` a method that encrypts, " +
	"or finish turning encryption off with `tofu apply` and remove the settings")

// Keys turn the states of one workspace into ciphertext and back. They are safe for concurrent use.
type Keys struct {
	cipher Cipher

	mu sync.Mutex
	// recent saves running OpenTofu again, which would give other bytes: a new nonce, or check results in another order.
	recent []pair // newest first
}

// pair is a state in both its forms.
type pair struct {
	stored []byte
	// plain is what stored is read as.
	plain []byte
	// given is what was encrypted, or plain if someone else did that.
	given []byte
}

// mostRecent is enough for the states before and after a write, and for the source of a copy.
const mostRecent = 4

// NewKeys returns the Keys of a cipher.
func NewKeys(cipher Cipher) *Keys { return &Keys{cipher: cipher} }

func (k *Keys) remember(p pair) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.recent = slices.Insert(k.recent, 0, p)
	k.recent = k.recent[:min(len(k.recent), mostRecent)]
}

func (k *Keys) recall(matches func(pair) bool) (pair, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	i := slices.IndexFunc(k.recent, matches)
	if i < 0 {
		return pair{}, false
	}
	return k.recent[i], true
}

func (k *Keys) recallStored(stored []byte) (pair, bool) {
	return k.recall(func(p pair) bool { return bytes.Equal(p.stored, stored) })
}

// Decrypt returns the state in an earlier copy, and a copy that is not encrypted as it is.
func (k *Keys) Decrypt(ctx context.Context, stored []byte) ([]byte, error) {
	if !envelope.Is(stored) {
		return stored, nil
	}
	if known, ok := k.recallStored(stored); ok {
		return known.plain, nil
	}
	printed, err := k.cipher.Decrypt(ctx, stored)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, k.undecrypted(stored, err)
	}
	if _, err := statefile.Parse(printed); err != nil {
		return nil, fmt.Errorf("what OpenTofu decrypted is not a state (a wrapper script may have added to it): %w", err)
	}
	return printed, nil
}

// Open returns the state that OpenTofu would work on if these bytes were stored.
func (k *Keys) Open(ctx context.Context, stored []byte) ([]byte, error) {
	if known, ok := k.recallStored(stored); ok {
		return known.plain, nil
	}
	plain, err := k.Decrypt(ctx, stored)
	if err != nil {
		return nil, err
	}
	// Encryption also shows that a state is the owner's. One in the clear could be anyone's, so the settings must allow it.
	if isState(stored) {
		if _, err := k.cipher.Decrypt(ctx, stored); err != nil {
			return nil, fmt.Errorf("it is not encrypted, and OpenTofu does not read it with these settings: %w", err)
		}
	}
	k.remember(pair{stored: stored, plain: plain, given: plain})
	return plain, nil
}

// Encrypt returns the ciphertext of a state, with the same serial, or ErrInTheClear.
// For a state that Open or Encrypt has just seen, it is the same ciphertext.
func (k *Keys) Encrypt(ctx context.Context, data []byte) ([]byte, error) {
	known, ok := k.recall(func(p pair) bool { return bytes.Equal(p.given, data) && !bytes.Equal(p.stored, data) })
	if ok {
		return known.stored, nil
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("OpenTofu encrypts only a state that parses: %w", err)
	}
	if state.Version() != 4 {
		return nil, fmt.Errorf("OpenTofu would convert its format version %d; run `tfsurgeon upgrade` on the file first", state.Version())
	}
	// OpenTofu adds one, so a state with serial 0 is stored with serial 1.
	serial := max(state.Serial(), 1)
	pushed, err := WithSerial(state, serial-1)
	if err != nil {
		return nil, err
	}
	stored, err := k.cipher.Encrypt(ctx, pushed)
	if err != nil {
		return nil, err
	}
	if !envelope.Is(stored) {
		return nil, ErrInTheClear
	}
	plain, err := k.Decrypt(ctx, stored)
	if err != nil {
		return nil, fmt.Errorf("what OpenTofu has just encrypted cannot be decrypted: %w", err)
	}
	if err := checkRoundTrip(state, serial, stored, plain); err != nil {
		return nil, err
	}
	k.remember(pair{stored: stored, plain: plain, given: data})
	return stored, nil
}

func checkRoundTrip(given *statefile.State, serial uint64, stored, plain []byte) error {
	outside, err := envelope.Read(stored)
	if err != nil {
		return fmt.Errorf("OpenTofu made an envelope that is not sound: %w", err)
	}
	inside, err := statefile.Parse(plain)
	if err != nil {
		return err
	}
	// An envelope need not have copies of the serial and the lineage.
	outsideAgrees := outside.Lineage == "" || (outside.Serial == serial && outside.Lineage == given.Lineage())
	if !outsideAgrees || inside.Serial() != serial || inside.Lineage() != given.Lineage() {
		return fmt.Errorf("OpenTofu did not keep serial %d and lineage %q", serial, given.Lineage())
	}
	if lost := firstDifference(given, inside); lost != "" {
		return fmt.Errorf("OpenTofu did not keep %s as it was given", lost)
	}
	return nil
}

func isState(data []byte) bool {
	_, err := statefile.Parse(data)
	return err == nil
}
