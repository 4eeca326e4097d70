package txn

import "github.com/tfsurgeon/tfsurgeon/statefile"

// Edit proposes what change makes of the stored state, with the serial raised by one. No edit proposes nothing.
func (s *Side) Edit(change func(*statefile.Editor) error, files ...File) error {
	state, err := s.State()
	if err != nil {
		return err
	}
	editor, err := state.Edit()
	if err != nil {
		return err
	}
	if err := change(editor); err != nil {
		return err
	}
	proposal := Proposal{Files: files}
	if editor.Changed() {
		serial, err := state.NextSerial()
		if err != nil {
			return err
		}
		editor.SetSerial(serial)
		proposal.State, err = editor.Bytes()
		if err != nil {
			return err
		}
	}
	return s.Propose(proposal)
}

// Amend adds to the proposal what change, which may be nil, makes of its state, and more files.
func (s *Side) Amend(change func(*statefile.Editor) error, files ...File) error {
	for _, proposed := range s.Files {
		files = append(files, proposed.File)
	}
	if s.Candidate == nil && change != nil {
		return s.Edit(change, files...)
	}
	if change == nil {
		return s.Propose(Proposal{Parsed: s.Candidate, Files: files})
	}
	editor, err := s.Candidate.Edit()
	if err != nil {
		return err
	}
	if err := change(editor); err != nil {
		return err
	}
	data, err := editor.Bytes()
	if err != nil {
		return err
	}
	return s.Propose(Proposal{State: data, Files: files})
}
