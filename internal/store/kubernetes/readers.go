package kubernetes

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// This file keeps what is stored readable by the user's own tool.

// firstWithPieces is the Terraform that began to cut states up, and to find them by label.
const firstWithPieces = "1.6.0"

var endsInNumber = lazy.Regexp(`(^|-)\d+$`)

func readsPieces(tool backend.Tool) bool { return !tool.OpenTofu && tool.AtLeast(firstWithPieces) }

// isReadByName reports that the root module's tool is known to ignore labels.
func (s *store) isReadByName() bool {
	tool, err := s.settings.Tool()
	return err == nil && !readsPieces(tool)
}

// missingLabels are those that Terraform would search by and a Secret lacks, as KEY=VALUE.
func (s *store) missingLabels(secret object) (missing []string) {
	wanted := s.labels()
	if _, isGiven := s.extraLabels[managerLabel]; s.settings.Bare && !isGiven {
		delete(wanted, managerLabel) // The block may give it another value.
	}
	for key, value := range wanted {
		if actual, has := secret.Metadata.Labels[key]; !has || actual != value {
			missing = append(missing, key+"="+value)
		}
	}
	slices.Sort(missing)
	return missing
}

// checkVisible refuses a state that Terraform would take for none, and overwrite.
func (s *store) checkVisible(found pieces) error {
	for _, number := range found.numbers() {
		missing := s.missingLabels(found[number])
		if len(missing) > 0 && !s.isReadByName() {
			return fmt.Errorf("the Secret %s exists, but Terraform cannot see it, since it lacks the labels %s. "+
				"If it is this state, add them with `kubectl label`, or take them out of the backend's settings",
				s.pieceName(number), strings.Join(missing, " "))
		}
	}
	return nil
}

// AdmitReader implements backend.ReaderChecker.
func (s *store) AdmitReader(tool backend.Tool) error {
	if tool.OpenTofu || !endsInNumber().MatchString(s.suffix) {
		return nil
	}
	return fmt.Errorf("secret_suffix %q ends in a number, which Terraform refuses. Choose another, such as %q. "+
		"If the state is OpenTofu's, set TFSURGEON_TERRAFORM=tofu", s.suffix, SuffixFor(s.suffix))
}

// checkNewName refuses to create a state under a name that its tool may reject.
func (s *store) checkNewName(state []byte) error {
	// Only OpenTofu encrypts.
	if !endsInNumber().MatchString(s.suffix) || envelope.Is(state) {
		return nil
	}
	tool, err := s.settings.Reader()
	if err != nil {
		tool = backend.Tool{} // It is not known to be OpenTofu.
	}
	return s.AdmitReader(tool)
}

// Admit implements backend.WriteChecker. Only Write sees the Secrets, so it alone judges a URL's pieces.
func (s *store) Admit(stored, next []byte) error {
	if len(stored) == 0 {
		if err := s.checkNewName(next); err != nil {
			return err
		}
	}
	if s.settings.Bare || len(next) < pieceSize {
		return nil
	}
	contents, err := cut(next)
	if err != nil {
		return err
	}
	return s.checkReadable(nil, len(contents))
}

// checkReadable refuses to store count pieces, in place of those found, for a tool that could not read them.
func (s *store) checkReadable(found pieces, count int) error {
	if count == 1 {
		return nil
	}
	if err := s.objectionToPieces(found); err != nil {
		return fmt.Errorf("the new state for %s needs %d Secrets of 1 MiB, and %w. Split the state, or keep it in another backend", s.Location(), count, err)
	}
	return nil
}

func (s *store) objectionToPieces(found pieces) error {
	if endsInNumber().MatchString(s.suffix) {
		return errors.New("Terraform cannot read those under a suffix that ends in a number") //nolint:staticcheck // It is a name.
	}
	isURL := s.settings.Bare
	if isURL && (len(found) > 1 || found.isHalfWritten()) {
		return nil // Pieces were allowed here before, and repair must be able to finish them.
	}
	if isURL && slices.Contains(found[0].Metadata.ManagedFields, fieldManager{Manager: "OpenTofu"}) {
		return errors.New("OpenTofu, which has written this state, reads only one")
	}
	tool, err := s.settings.Reader()
	switch {
	case err != nil && isURL:
		return nil
	case err != nil:
		return fmt.Errorf("it is not known whether the root module's tool reads more than one: %w", err)
	case !readsPieces(tool):
		return fmt.Errorf("%s reads only one", tool)
	}
	return nil
}
