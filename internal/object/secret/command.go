package secret

import (
	"regexp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// This file finds the secrets that a command or a statement takes as a word of its own.

// argument captures a word of a shell command, without its quotes.
const argument = `(?:"([^"]+)"|'([^']+)'|([^\s"'-]\S*))`

// sqlString captures a string of a statement that may itself be quoted for a shell.
const sqlString = `(?:\\?'([^'\\]+)|\\?"([^"\\]+))`

// phrase is a way to pass a secret. Its pattern is tried on the lines that hold its clue, and captures the secret.
type phrase struct {
	clue    string
	pattern func() *regexp.Regexp
}

var (
	mysqlPassword = lazy.Regexp(`\b(?:mysql|mariadb)[\w-]*(?: [^|;&]*?)? -p` + argument)
	identifiedBy  = lazy.Regexp(`(?i)\bidentified (?:with \w+ )?by\s+(?:password )?(?:'\\')?` + sqlString + `|\buser \S+ identified by ([^\s'"\\;]+)`)
	setPassword   = lazy.Regexp(`(?i)\b(?:set password(?: for \S+)? *= *(?:password\( *)?|password\( *)` + sqlString)
	sqlPassword   = lazy.Regexp(`(?i)\b(?:user|role|login|with|encrypted)\b[^;]*? password\s+(?:'\\''([^']+)|e?'((?:[^']|'')+)')`)
	pgpassLine    = lazy.Regexp(`(?:^|[\s"'])[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w.@*-]+:([^\s"'*][^\s"']*)`)
	redisPassword = lazy.Regexp(`^\s*(?:requirepass|masterauth) +` + argument + `\s*$`)
)

var phrases = []phrase{
	{"mysql", mysqlPassword},
	{"mariadb", mysqlPassword},
	{"mysqladmin", lazy.Regexp(`\bmysqladmin\b[^|;&]*? password +` + argument)},
	{" password ", lazy.Regexp(`\w/[\w-]*pass[\w-]* +password +([^\s"']+)`)}, // an answer for debconf
	{"sshpass", lazy.Regexp(`\bsshpass +-p *` + argument)},
	{"redis-cli", lazy.Regexp(`\bredis-cli\b[^|;&]*? -a +` + argument)},
	{"sqlcmd", lazy.Regexp(`\bsqlcmd\b[^|;&]*? -P *` + argument)},
	{"mongo", lazy.Regexp(`\bmongo(?:sh|dump|restore)? (?:[^|;&]*? )?-p +` + argument)},
	{" login ", lazy.Regexp(`\b(?:docker|podman|az|registry|oc|cf) login (?:[^|;&]*? )?-p +` + argument)},
	{" login ", lazy.Regexp(`\bmachine \S+ login \S+ password (\S+)`)},
	{"curl", lazy.Regexp(`\bcurl\b[^|;&]*? (?:-u|--user)[ =]?["']?[^\s:"']*:([^\s"']+)`)},
	{"chpasswd", lazy.Regexp(`[\s"'][\w.-]+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd`)},
	{"chpasswd", lazy.Regexp(`\bchpasswd\b[^|;&]*<<< *["']?[\w.-]+:([^\s"']+)`)},
	{"pass:", lazy.Regexp(` -(?:pass\w*|k) +["']?pass:([^\s"']+)`)},
	{"rabbitmqctl", lazy.Regexp(`\b(?:add_user|change_password|authenticate_user) +\S+ +` + argument)},
	{"sqlplus", lazy.Regexp(`\bsqlplus +(?:-\w+ +)*["']?\w+/([^\s"'@]+)`)},
	{"stats auth", lazy.Regexp(`\bstats auth +[^\s:]+:(\S+)`)},
	{"pgpass", pgpassLine},
	{"--stdin", lazy.Regexp(`\becho +(?:-n +)?` + argument + ` *\| *(?:sudo )?passwd\b`)},
	{"--password-stdin", lazy.Regexp(`\becho +(?:-n +)?` + argument + ` *\|[^|]*--password-stdin`)},
	{"htpasswd", lazy.Regexp(`\bhtpasswd +-\w*b\w* +\S+ +\S+ +` + argument)},
	{"net user", lazy.Regexp(`\bnet user +\S+ +` + argument)},
	{"ConvertTo-SecureString", lazy.Regexp(`ConvertTo-SecureString +(?:-String +|-AsPlainText +)*` + argument)},
	{"configure set", lazy.Regexp(`\bconfigure set +\S*(?:secret_access_key|session_token) +` + argument)},
	{"config set", lazy.Regexp(`\bconfig set +\S*_(?:authToken|auth|password)["']? +` + argument)},
	{"IDENTIFIED", identifiedBy},
	{"identified", identifiedBy},
	{"PASSWORD", setPassword},
	{"set password", setPassword},
	{"set ", lazy.Regexp(`^\s*set +(?:password|passwd|psksecret|secret) +(?:ENC +)?` + argument + `\s*$`)}, // network devices
	{"bindpw ", lazy.Regexp(`^\s*bindpw +` + argument)},
	{"Authorization ", lazy.Regexp(`[hH]eader +(?:set +|add +)?Authorization +["']?[A-Z][\w-]* +([^\s"']+)`)},
	{" PASSWORD", sqlPassword},
	{" password", sqlPassword},
	{"requirepass", redisPassword},
	{"masterauth", redisPassword},
	{"Bearer ", lazy.Regexp(`\bBearer ([\w.~+/-]*\d[\w.~+/-]{7,}=*|[\w.~+/-]{20,}=*)`)},
}

func commandSpans(text string, prose bool) []span {
	if !strings.Contains(text, " ") {
		return nil
	}
	spans := append(flagSpans(text, prose), writtenSpans(text)...)
	for _, p := range phrases {
		spans = p.appendSpans(spans, text)
	}
	return spans
}

var echoToFile = lazy.Regexp(`^echo +(?:-n +)?` + argument + ` *(?:>>?|\| *(?:sudo )?tee(?: -a)?) *["']?(?:\S*/)?([\w.-]+)`)

// writtenSpans finds the word that a script writes into a file that is named like a secret.
func writtenSpans(text string) []span {
	var spans []span
	for at := next(text, 0, "echo "); at >= 0; at = next(text, at+1, "echo ") {
		window := text[at:min(len(text), at+longestWord)]
		groups := echoToFile().FindStringSubmatchIndex(window)
		if groups == nil {
			continue
		}
		const fileGroup = 8
		file := strings.TrimSuffix(window[groups[fileGroup]:groups[fileGroup+1]], ".txt")
		for i := 2; i < fileGroup; i += 2 {
			if groups[i] < 0 {
				continue
			}
			word := span{at + groups[i], at + groups[i+1]}
			isOneValue := !strings.ContainsAny(word.of(text), " :")
			if isOneValue && namingOf(file) == secretive && !standsForSecret(word.of(text)) {
				spans = append(spans, word)
			}
		}
	}
	return spans
}

// pgpassSpans finds the lines of a .pgpass, by the ports of PostgreSQL and PgBouncer or by its wildcards.
func pgpassSpans(text string) []span {
	spans := phrase{"432:", pgpassLine}.appendSpans(nil, text)
	return phrase{"*:*:", pgpassLine}.appendSpans(spans, text)
}

// unfinishedClauses end a line of SQL whose secret is on the next.
var unfinishedClauses = []string{"password", "identified by"}

func (p phrase) appendSpans(spans []span, text string) []span {
	for at := next(text, 0, p.clue); at >= 0; {
		start := strings.LastIndexByte(text[:at], '\n') + 1
		end := lineEnd(text, at)
		if end < len(text) && isOneOf(strings.TrimSpace(text[at:end]), unfinishedClauses) {
			end = lineEnd(text, end+1)
		}
		for _, groups := range p.pattern().FindAllStringSubmatchIndex(text[start:end], -1) {
			for i := 2; i < len(groups); i += 2 {
				secret := span{start + groups[i], start + groups[i+1]}
				if groups[i] >= 0 && !standsForSecret(secret.of(text)) {
					spans = append(spans, secret)
				}
			}
		}
		at = next(text, end, p.clue)
	}
	return spans
}

// flagNaming is what a word such as --password says of the word after it.
func flagNaming(word string) naming {
	name := strings.TrimLeft(word, "-")
	if name == word || len(name) > longestName || skip(name, 0, isNameByte) < len(name) {
		return innocent
	}
	return namingOf(name)
}

// flagSpans finds "--password VALUE", also as two items of a list in YAML or JSON.
func flagSpans(text string, prose bool) []span {
	var spans []span
	for at := next(text, 0, "-"); at >= 0; {
		end := skip(text, at, isNameByte)
		before := byteAt(text, at-1)
		if before == 0 || isSpace(before) || isQuote(before) {
			if value, ok := flagValue(text, span{at, end}, prose); ok {
				spans = append(spans, value)
				end = value.end
			}
		}
		at = next(text, end, "-")
	}
	return spans
}

// flagGap matches what parts a flag from its value: blanks, a continued line, or the step to a list's next item.
var flagGap = lazy.Regexp(`^(?:["']?[ \t]*\r?\n[ \t]*- +|["'], *|[ \t]+(?:\\\r?\n[ \t]*)?)`)

func flagValue(text string, flag span, prose bool) (span, bool) {
	naming := flagNaming(flag.of(text))
	if naming < keyLike {
		return span{}, false
	}
	gap := flagGap().FindString(text[flag.end:min(len(text), flag.end+longestName)])
	s := setting{valueStart: flag.end + len(gap)}
	word := s.firstWord(text)
	isValue := gap != "" && !hasAnyPrefix(word, "-", "|", "&", ">", "<", "=", "\\")
	if !isValue || standsForSecret(word) || !naming.hides(word) || (prose && isSentenceWord(word)) {
		return span{}, false
	}
	value := s.value(text)
	return value, value.end > value.start
}
