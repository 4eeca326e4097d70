package rescue

import (
	"errors"
	"time"
)

// ParseSince reads the time at which an apply began. Its errors go after the name of the setting.
func ParseSince(text string) (time.Time, error) {
	since, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return time.Time{}, errors.New("takes a time such as 2026-03-01T14:30:00Z")
	}
	if since.After(time.Now()) {
		return time.Time{}, errors.New("is in the future; check its time zone")
	}
	return since, nil
}
