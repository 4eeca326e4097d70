package twin

import (
	"regexp"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestCorruptionKeepsTheFormat(t *testing.T) {
	for text, format := range map[string]string{
		"vpc-0a1b2c3f":                        `^vpc-0a1b[0-9a-f]{4}$`,
		"arn:aws:iam::123456789012:policy/ab": `^arn:aws:iam::123456789012:policy/[a-z]{2}$`,
		"https://example.test/q":              `^https://example.test/[a-z]$`,
		`{"pk":{"S":"one"},"ok":true}`:        `^\{"ok":true,"pk":\{"S":"[a-z]{3}"\}\}$`,
	} {
		if got := corrupt(text); got == text || !regexp.MustCompile(format).MatchString(got) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestNoTwinPointsAtAnotherHost(t *testing.T) {
	attributes := attr.Object{"region": "us-east-1", "db_host": "db.test", "target": "https://example.test/", "on": true}
	if twins := Of(attributes, attr.Keys(attributes)); len(twins) > 0 {
		t.Errorf("got %v", twins)
	}
}
