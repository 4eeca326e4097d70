package journal

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
)

// A copy of a secret that an edit has replaced is still a secret, though nothing in the state says so any more.
// This file remembers such values by their place in the transaction's backup, so it stores none of them again.

const oldSecretsName = "old-secrets.json"

// OldSecret is the place, in one of a transaction's copies, of the content of a JSON string.
type OldSecret struct {
	Lineage string `json:"lineage"`
	Copy    string `json:"copy"`
	Offset  int64  `json:"offset"`
	Length  int64  `json:"length"`
}

// NoteOldSecrets stores the places of the secrets that r replaced. They are pruned with r.
func (j *Journal) NoteOldSecrets(r *Record, secrets []OldSecret) error {
	data, err := json.Marshal(secrets)
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(j.Dir(r.ID), oldSecretsName), append(data, '\n'), fileMode)
}

// OldSecrets returns the secrets that edits of a lineage have replaced. It leaves out what cannot be read.
func (j *Journal) OldSecrets(lineage string) []string {
	var values []string
	records, _ := os.ReadDir(j.Dir(""))
	for _, record := range records {
		dir := j.Dir(record.Name())
		var secrets []OldSecret
		if data, err := os.ReadFile(filepath.Join(dir, oldSecretsName)); err != nil || json.Unmarshal(data, &secrets) != nil {
			continue
		}
		for _, secret := range secrets {
			if secret.Lineage != lineage {
				continue
			}
			if value, err := secret.read(dir); err == nil {
				values = append(values, value)
			}
		}
	}
	return values
}

func (s OldSecret) read(dir string) (string, error) {
	file, err := os.Open(filepath.Join(dir, filepath.Base(s.Copy)))
	if err != nil {
		return "", err
	}
	defer file.Close()
	quoted := io.MultiReader(strings.NewReader(`"`), io.NewSectionReader(file, s.Offset, s.Length), strings.NewReader(`"`))
	var value string
	err = json.NewDecoder(quoted).Decode(&value)
	return value, err
}
