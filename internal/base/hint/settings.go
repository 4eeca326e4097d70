package hint

// Which state, and which Terraform.
const (
	RootDir       Setting = "chdir"
	State         Setting = "state"
	Workspace     Setting = "workspace"
	Terraform     Setting = "terraform"
	Var           Setting = "var"
	VarFile       Setting = "var-file"
	ShowSensitive Setting = "show-sensitive"
	BackendConfig Setting = "backend-config"
	LockTimeout   Setting = "lock-timeout"
)

// How a write is judged and made.
const (
	Verify             Setting = "verify"
	AllowUnverified    Setting = "allow-unverified"
	AllowOutputChanges Setting = "allow-output-changes"
	Emit               Setting = "emit"
	Out                Setting = "out"
	InUnit             Setting = "in-unit"
	Overwrite          Setting = "overwrite"
	KeepFiles          Setting = "keep-files"
	ReuseSource        Setting = "reuse-source"
)

// Edits.
const (
	Add         Setting = "add"
	AsJSON      Setting = "as-json"
	AsString    Setting = "as-string"
	Deposed     Setting = "deposed"
	Destination Setting = "to"
	ToWorkspace Setting = "to-workspace"
	Reuse       Setting = "reuse"
	Ignore      Setting = "ignore"
	ByName      Setting = "by-name"
	Retype      Setting = "retype"
	Flat        Setting = "flat"
)

// Merging, pushing and restoring.
const (
	Base            Setting = "base"
	TwoWay          Setting = "two-way"
	Keep            Setting = "keep"
	Ours            Setting = "ours"
	Theirs          Setting = "theirs"
	Discard         Setting = "discard"
	IgnoreLineage   Setting = "ignore-lineage"
	ReplaceSerial   Setting = "replace-serial"
	AllowOtherState Setting = "allow-other-state"
)

// Adoption.
const (
	Set               Setting = "set"
	Like              Setting = "like"
	Mode              Setting = "mode"
	Provider          Setting = "provider"
	MaxRounds         Setting = "max-rounds"
	AllowDuplicate    Setting = "allow-duplicate"
	AllowUnreadValue  Setting = "allow-unread-value"
	AllowUpdate       Setting = "allow-update"
	AllowUnreadState  Setting = "allow-unread-state"
	Also              Setting = "also"
	Type              Setting = "type"
	Tag               Setting = "tag"
	IncludeCloudOwned Setting = "include-cloud-owned"
	ListTimeout       Setting = "list-timeout"
)

// Rescue.
const (
	Log         Setting = "log"
	Since       Setting = "since"
	Unlock      Setting = "unlock"
	Checked     Setting = "checked"
	Untaint     Setting = "untaint"
	ForgetGone  Setting = "forget-gone"
	FromNothing Setting = "from-nothing"
)

// Migration.
const (
	AllWorkspaces  Setting = "all-workspaces"
	WriteConfig    Setting = "write-config"
	RetireSource   Setting = "retire-source"
	DropProtection Setting = "drop-protection"
)

// Explaining and unlocking.
const (
	Plan  Setting = "plan"
	Force Setting = "force"
)
