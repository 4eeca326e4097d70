package secret

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func wrapped(text, indent string) string {
	return strings.TrimSpace(regexp.MustCompile(`.{64}`).ReplaceAllString(text, "$0\n"+indent))
}

const (
	script = "#!/bin/sh\nyum install -y nginx\nsystemctl enable nginx\nexport API_KEY=hunter2\necho done\n"
	// generated is made up, and is joined to a prefix at run time so that no scanner takes this file for a leak.
	generated = "q7Zx81LmT0vB5nRw2Kd94YhCe3Ua6PjG"
)

// Each secret stands between « and ».
var forms = []string{
	`curl -H "Authorization: Splunk «q7Zx81LmT0vB»" https://h`,
	"[OUTPUT]\n  Header Authorization Splunk «q7Zx81LmT0vB»\n",
	`db.createUser({user:"app",pwd:"«hunter2»"})`,
	"mysqladmin -u root password '«hunter2»'",
	"SET PASSWORD FOR 'root'@'localhost' = PASSWORD('«hunter2»');",
	"CREATE USER app IDENTIFIED BY «hunter2»;",
	`echo "mysql-server mysql-server/root_password password «hunter2»" | debconf-set-selections`,
	`echo "«hunter2»" > /etc/app/db_password`,
	"adminPassword:\n  value: «hunter2»\nimage:\n  value: nginx\n",
	"Parameters:\n  DBPassword:\n    NoEcho: true\n    Default: «hunter2»\n",
	"set psksecret «hunter2»",
	"bindpw «hunter2»",
	"CREATE ROLE app WITH PASSWORD\n  '«hunter2»';",
	"CREATE USER app IDENTIFIED BY\n  '«hunter2»';",
	"ALTER ROLE app PASSWORD E'«it''s»';",
	`psql -c 'ALTER ROLE app PASSWORD '\''«hunter2»'\'''`,
	`RequestHeader set Authorization "Basic «aHVudGVyMg==»"`,
	"postgres://app:«123?word»@db/x",
	"postgres://app:«a@b=c»@db/x",
	"postgres://app:«p@ss/word»@db:5432/x",
	"postgres://app:«12/word»@db:5432/x",
	`[{"http_header_name":"X-Api-Key","value":"«hunter2»"}]`,
	"auth:\n  adminPassword: «two words»  # note\n  user: admin\n",
	"db:\n  - password: \"«a\\\"b»\"\n",
	"password: '«it''s»'",
	"private_key: |\n  «line one\n  line two»\nnext: 1\n",
	"env:\n- name: DB_PW\n  value: «hunter2»\n- name: STAGE\n  value: prod\n",
	"{user: app, password: «hunter2», port: 1}",
	"\"hosts\": [a, b]\npassword: «hunter2»\n",
	"kind: ConfigMap\ndata:\n  a: b\n---\napiVersion: v1\ndata:\n  tls: «YWJj»\nkind: Secret\nmetadata:\n  name: x\nstringData:\n  b: «c d»\n",
	"[db]\npassword = «hunter2»\napi_key=\"«a b»\"\n",
	"AWS_SECRET_ACCESS_KEY=«/wJal+K7/bPx»\nAWS_REGION=us-east-1",
	"export DB_PASSWORD=«a&b;c»; run",
	"PGPASSWORD=«hunter2» psql -h db",
	"ADMIN_PASSWORD_HASH=«$2a$10$abc»",
	"REDIS_AUTH=«Hunter2hunter2» STRIPE_KEY=«" + generated + "»",
	"$password = '«hunter2»';",
	"'api_token' => '«hunter2»',",
	"echo \"db_password=«hunter2»\" >> /etc/app",
	`run '{\"password\":\"«hunter2»\"}'`,
	"-Dspring.datasource.password=«hunter2» -Xmx1g",
	"Server=db; User Id = sa; Password = «two words»",
	"Password=«hunter2»;User Id=sa",
	"Driver=x;Pwd={«a;b»};Port=1",
	"AccountName=a;AccountKey=«YWJj+/==»;EndpointSuffix=core.windows.net",
	"host=db password=«hunter2» sslmode=require",
	"ParameterKey=DbPassword,ParameterValue=«hunter2» ParameterKey=Stage,ParameterValue=prod",
	`<server><id>a</id><password>«hunter2»</password></server>`,
	`<add key="SmtpPassword" value="«hunter2»"/>`,
	"postgres://app:«a/b+c#d»@db/app",
	"redis://:«p@ss»@cache:6379/0?contact=a@b",
	"https://«" + generated + "»@git.example.com/a.git",
	"app:«hunter2»@tcp(db:3306)/app",
	"jdbc:oracle:thin:scott/«tiger»@db:1521/x",
	"jdbc:mysql://db/app?user=a&password=«hunter2»&ssl=true",
	"https://a.blob.core.windows.net/c?sv=2022&sig=«a%2Bb»&sp=r",
	"https://f.azurewebsites.net/api/x?code=«" + generated + "»",
	"https://hooks.slack.com/services/«T0/B0/" + generated + "»",
	"https://acme.webhook.office.com/webhookb2/«a1@b2/IncomingWebhook/c3»",
	"app --user a --password «hunter2» --api-key=«k» --token '«a b»'",
	"args:\n  - --password\n  - «hunter2»\n  - --verbose\n",
	`command: ["app", "--password", "«hunter2»"]`,
	"mysql -h db -u root -p«hunter2» app",
	"curl -s -u admin:«hunter2» https://x",
	`curl -H "Authorization: Bearer «abc»" https://x`,
	"echo 'root:«hunter2»' | chpasswd",
	"docker login -u a -p «hunter2» registry",
	"CREATE USER a IDENTIFIED BY '«hunter2»';",
	"ALTER ROLE a WITH PASSWORD '«hunter2»';",
	"port 6379\nrequirepass «hunter2»\n",
	"DB_PASSWORD=«correct horse battery»\nSTAGE=prod\n",
	"environment:\n  - DB_PASSWORD=«this & that»\n  - STAGE=prod\n",
	`docker run -e "DB_PASSWORD=«correct horse»" app`,
	`DB_PASSWORD="${DB_PASSWORD:-«hunter2»}"`,
	`password: ${1:-«hunter2»}`,
	`url: ${DB_PASSWORD:«hunter2»}`,
	"chpasswd <<< 'root:«hunter2»'",
	"chpasswd:\n  list: |\n    root:«hunter2»\n    ann:«other»\n  expire: false\n",
	"openssl pkcs12 -export -passout pass:«hunter2»",
	"rabbitmqctl add_user app «hunter2»",
	"npm config set //registry.npmjs.org/:_authToken «hunter2»",
	"sqlplus scott/«tiger»@orcl",
	"stats auth admin:«hunter2»",
	"password:\n  «hunter2»\nuser: a\n",
	"api_keys:\n- «one»\n- \"«two»\"\nhosts:\n- a\n",
	`api_keys = ["«one»", "«two»"]`,
	"password = \"\"\"\n«hunter2»\n\"\"\"",
	"env:\n- value: «hunter2»\n  name: DB_PASSWORD\n- value: prod\n  name: STAGE\n- value: «other»\n  name: API_KEY\n",
	"machine h\n  login deploy\n  password «changeme»\n",
	"db.internal:5432:app:app:«hunter2»\n*:*:*:ann:«other»\n",
	"[OUTPUT]\n    HTTP_User a\n    HTTP_Passwd «changeme»\n",
	`proxy_set_header X-Api-Key "«` + generated + `»";`,
	"ENV DB_PASSWORD «changeme»",
	"setx DB_PASSWORD «changeme» /M",
	`encrypt = "«` + generated + `=»"`,
	"define( 'DB_PASSWORD', '«hunter2»' ); define('DB_USER', 'app');",
	`[Environment]::SetEnvironmentVariable("DB_PASSWORD", "«hunter2»", "Machine")`,
	"<property><name>db.ConnectionPassword</name>\n<value>«hunter2»</value></property><property><name>a</name><value>b</value></property>",
	"<password><![CDATA[«a<b>c»]]></password>",
	"<AdministratorPassword>\n <Value>«hunter2»</Value><PlainText>true</PlainText></AdministratorPassword>",
	"powershell -EncodedCommand «" + inBase64(strings.Join(strings.Split(`$password = "hunter2"`, ""), "\x00")+"\x00") + "»",
	"https://h/?state=«%7B%22password%22%3A%22hunter2%22%7D»&a=b",
	"use «ghp_" + generated + "».",
	"«sk_live_" + generated + "»",
	"«eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln»",
	"a\n«-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----»\nb",
	"«" + inBase64("\x30\x82\x01\x00\x02\x01\x00"+strings.Repeat("\x07", 60)) + "»",
	"«" + inBase64(script) + "»",
	"«" + inBase64(gzipped(script)) + "»",
	"«" + inBase64(inBase64(script)) + "»",
	"«" + base64.URLEncoding.EncodeToString([]byte("what? ~~~ >>> then ???\n"+script)) + "»",
	"echo «" + inBase64(script) + "» | base64 -d",
	"content: |\n  «" + wrapped(inBase64(script), "  ") + "»\npath: /a\n",
	"«" + inBase64(gzipped(strings.Repeat("\x00", mostUnpacked+1))) + "»",
	`{"api_token": "«hunter2»", "a": 1}`,
	`{"auths":{"r":{"auth":"«dXNlcjpwYXNz»"}}}`,
	`[{"ParameterKey":"DbPassword","ParameterValue":"«hunter2»"}]`,
	`{"Input":"{\"password\":\"«hunter2»\"}"}`,
	`{"a":1}` + "\n" + `{"api_token":"«hunter2»"}`,
}

var secretSpan = regexp.MustCompile(`(?s)«(.*?)»`)

func TestOnlyTheSecretsOwnSpanIsMasked(t *testing.T) {
	t.Parallel()
	for _, form := range forms {
		text := secretSpan.ReplaceAllString(form, "$1")
		want := secretSpan.ReplaceAllLiteralString(form, Mask)
		if got := new(search).hide(text); got != want {
			t.Errorf("%.200q\n got %.200q\nwant %.200q", text, got, want)
		}
		if again := new(search).hide(want); again != want {
			t.Errorf("masking %q again gives %q", want, again)
		}
	}
}

func TestHarmlessTextIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "production", "12", inBase64("#!/bin/sh\nyum install -y nginx\n"), "level: info\nreplicas: 3\n",
		"export API_KEY=$(fetch key)\n", "DB_PASSWORD=$DB_PASSWORD run", "password: ${db_password}", "password: {{ .Values.x }}",
		"Password: !Ref Given\n", "Password:\n  Type: String\n", "rotate_password: true\n", "max_tokens: 4096", "PASSWORD= run=1",
		"password = var.db", "token = aws_ssm_parameter.a.value", "password = os.getenv('P')", "PWD=/home/app", `echo "password=" + x`,
		"app --password-file /run/secrets/db --token $TOKEN --no-password x", "secretName: db", "secrets: [a, b]",
		"arn:aws:secretsmanager:us-east-1:123456789012:secret:db", "DB_SECRET=arn:aws:secretsmanager:us-east-1:123456789012:secret:db",
		"Resets a password: ask the help desk", "user ALL=(ALL) NOPASSWD: ALL",
		`[{"name":"STAGE","value":"prod"}]`, `{"StringEquals":{"vault:Secret":"db"}}`,
		`{"secrets":[{"name":"DB_PASSWORD","valueFrom":"arn:aws:ssm:us-east-1:123456789012:parameter/db"}]}`,
		"SASL_AUTH=scram-sha-256", "KMS_KEY=0d3c1b7e-5a5f-4c7e-9d35-1f2e3a4b5c6d", "PARTITION_KEY=customer_id", "npm_config_registry_address_default",
		"https://h:8080/a@b", "git@github.com:a/b.git", "ssh://git@host:22/a", "http://[::1]:80/a@b", "abfss://container01a2b3c4d5e6f7@a.dfs.core.windows.net",
		"repo@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=",
		"auth:\n  existingSecret: postgresql\nimagePullSecrets:\n- regcred\n", "secrets:\n  - db_password\n", "credentials:\n  user: a\n",
		"#!/bin/sh\npasswd ubuntu\nkubectl get secret db1234\nunset DB_PASSWORD API_TOKEN\n", "Rotates the password monthly", "Secret rotation",
		"credentials {\n}\n", "${DB_PASSWORD:-} ${TOKEN:?unset} ${TOKEN:0:4} ${PASSWORD:-$OTHER} ${STAGE:-prod}", `pick("password", "token")`,
		"arn:aws:logs:*:*:log-group:a:b", "- value: a\n- name: DB_PASSWORD\n", "location / {\n  proxy_pass http://app;\n}\n",
		"Objects are identified by name", "Authorization: required for all endpoints", "echo done > /tmp/status", `echo "$DB_PASSWORD" > db_password`, "postgres://db:5432/x?user=a@b",
		"secretKeyRef:\n  name: db\n  key: password\n", `[{"http_header_name":"Host","values":["a"]}]`, `echo "token:" "$x"`,
		"AKIAIOSFODNN7EXAMPLE", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl a@b",
		inBase64("\x30\x82\x03\x00\x30\x82\x02" + strings.Repeat("\x07", 60)),
	} {
		if got := new(search).hide(text); got != text {
			t.Errorf("%q is masked as %q", text, got)
		}
	}
}

func TestMessagesStayReadable(t *testing.T) {
	t.Parallel()
	for _, message := range []string{
		"token: has expired", "failed to refresh cached credentials: no EC2 IMDS role found", "invalid token: InvalidClientTokenId",
		"use --token to give one", "give it with --set password=VALUE", "--var token=...", "--keep random_password.secret=theirs",
		`  12:   password = var.db_password`,
	} {
		if got := Hide(message); got != message {
			t.Errorf("%q is masked as %q", message, got)
		}
	}
}

func FuzzMaskingKeepsJSONValid(f *testing.F) {
	for _, form := range forms {
		if text := secretSpan.ReplaceAllString(form, "$1"); len(text) < 1000 {
			f.Add(text)
		}
	}
	f.Fuzz(masksAsValidJSON)
}

func masksAsValidJSON(t *testing.T, text string) {
	var known Values
	known.AddOwn(text[:len(text)/2])
	known.Hide(text)
	o := stateWith(t, "t", `{"a":`+quote(text)+`}`, "").Objects()[0]
	if masked := (Policy{}).For(o).Attributes(); !jsonspan.Valid(masked) {
		t.Errorf("%q is masked as %s", text, masked)
	}
}

func TestFormsThatAreCutAndJoinedAnywhere(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	piece := func() string {
		form := forms[r.IntN(len(forms))]
		text := secretSpan.ReplaceAllString(form[:min(len(form), 300)], "$1")
		end := r.IntN(len(text) + 1)
		return text[r.IntN(end+1)*r.IntN(2) : end]
	}
	for range 4000 {
		masksAsValidJSON(t, piece()+piece()+piece())
	}
}

// Texts that start a form again and again, and never finish it, must cost no more per byte than others.
func BenchmarkRepetitiveText(b *testing.B) {
	for _, unit := range []string{"level: info\n", "password=", "--password ", "://a:b/@", "hooks.slack.com/services/://", "</a", "mysql ", "H4sI ",
		"${A:-", "password:\n", "password: [", `("token",`, "chpasswd\n", "]]></value>", "%3", "TOKEN=a b ", "value=a name=token "} {
		for _, size := range []int{100_000, 1_000_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Evident(text)
				}
			})
		}
	}
}
