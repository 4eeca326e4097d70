package txn

import "testing"

func TestCuttingOutAppendedTextJoinsNoLines(t *testing.T) {
	for _, c := range []struct{ head, text, tail, want string }{
		{"# note", "\n\nmoved {}\n", "later {}\n", "# note\nlater {}\n"},
		{"# note", "\r\n\r\nmoved {}\r\n", "later {}", "# note\r\nlater {}"},
		{"# edited", "\n\nmoved {}\n", "", "# edited"},
		{"# note\n", "\nmoved {}\n", "later {}\n", "# note\nlater {}\n"},
		{"", "moved {}\n", "later {}\n", "later {}\n"},
	} {
		if got := cutOut([]byte(c.head+c.text+c.tail), []byte(c.text)); string(got) != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
