package pullpush

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

var lockField = lazy.Regexp(`(?m)^ +(ID|Path|Operation|Who|Version|Created|Info): *(.*)$`)

// explain turns Terraform's refusals into the errors that every backend gives.
func (s *store) explain(err error) error {
	failure, ok := errors.AsType[*tfrun.RemoteError](err)
	if !ok {
		return err
	}
	switch output := failure.Output; {
	case failure.KeptLock():
		return fmt.Errorf("%w\nThe lock may still be held. %s", err, s.unlockCure(lockHolder(output)))
	case errtext.CannotLock(output):
		holder := lockHolder(output)
		// These backends print the caller's own details in place of the holder's.
		if holder != nil && holder.Who == backend.Who() && strings.Contains(holder.Operation, "state-push") && strings.Contains(strings.ToLower(output), "workspace") {
			holder = nil
		}
		if holder != nil || errtext.LockIsHeld(output) {
			return &backend.LockedError{Location: s.location, Holder: holder, Cure: "Its holder may have died. " + s.unlockCure(holder)}
		}
	case errtext.RefusesOlderState(output):
		return backend.Changed(s.location)
	}
	return fmt.Errorf("%s: %w", s.location, err)
}

// unlockCure names the command that releases a lock. The holder may be nil.
func (s *store) unlockCure(holder *backend.LockInfo) string {
	if holder == nil {
		return fmt.Sprintf("A refusal of `%s` shows the lock's ID, which force-unlock takes", s.remote.CommandLine("plan"))
	}
	return "Once nobody is at work on the state, release it with: " + s.remote.CommandLine("force-unlock", holder.ID)
}

func lockHolder(output string) *backend.LockInfo {
	_, info, _ := strings.Cut(output, "Lock Info:")
	fields := map[string]string{}
	for _, m := range lockField().FindAllStringSubmatch(info, -1) {
		fields[m[1]] = strings.TrimSpace(m[2])
	}
	if fields["ID"] == "" {
		return nil
	}
	created, _ := time.Parse("2006-01-02 15:04:05.999999999 -0700 MST", fields["Created"])
	return &backend.LockInfo{
		ID: fields["ID"], Path: fields["Path"], Operation: fields["Operation"], Who: fields["Who"],
		Version: fields["Version"], Info: fields["Info"], Created: created,
	}
}
