package known

// Call is a request to AWS that only reads. Its route has the arguments and the path of the items.
// Their templates also see "account", "partition" and "region".
type Call struct {
	// API is a key of APIs.
	API       string
	Operation string
	// Method and Path are for the REST protocols. A GET has its arguments in the query, and a POST in the body.
	Method string
	Path   Template
	Paging Paging
	// Region, unless it is "", is the only one that has such objects.
	Region string
}

// Paging leads from one page of an answer to the next. It is zero where there is only one.
type Paging struct {
	// Argument takes what the last page had at the path Token.
	Argument, Token string
	// More, unless it is "", is the path of a value that is true while pages remain.
	More string
	// InQuery means that Argument is in the query even of a POST.
	InQuery bool
}

// Protocol is how an API spells its requests and answers.
type Protocol string

// The protocols, as AWS's models name them. That for JSON has two versions.
const (
	JSON10   Protocol = "json 1.0"
	JSON11   Protocol = "json 1.1"
	Query    Protocol = "query"
	EC2      Protocol = "ec2"
	RestJSON Protocol = "rest-json"
	RestXML  Protocol = "rest-xml"
)

// API is one service of AWS.
type API struct {
	// ID names it in AWS_ENDPOINT_URL_ variables and in a profile's services.
	ID string
	// Prefix begins its host names, and is also the SigningName where that is "".
	Prefix, SigningName string
	Protocol            Protocol
	// Target is for the JSON protocols, and Version for Query and EC2.
	Target, Version string
	// Settings are its names in the provider's endpoints block.
	Settings []string
	// Hosts has those that differ from the usual ones.
	Hosts map[Realm]Host
}

// Realm is a set of endpoints whose names follow one pattern.
type Realm string

// The realms are partitions, with or without FIPS.
const (
	Standard     Realm = "aws"
	FIPS         Realm = "aws fips"
	GovCloud     Realm = "aws-us-gov"
	GovCloudFIPS Realm = "aws-us-gov fips"
	China        Realm = "aws-cn"
)

// Host is where an API answers.
type Host struct {
	// Name may have {region} in it.
	Name string
	// NameIn has the names for regions that do not follow Name.
	NameIn map[string]string
	// Region is the one to sign for, if the API is global.
	Region string
}

// HostIn reports false for a realm whose hosts are not known.
func (a API) HostIn(realm Realm) (host Host, isKnown bool) {
	if host, differs := a.Hosts[realm]; differs {
		return host, true
	}
	switch realm {
	case Standard, GovCloud:
		return Host{Name: a.Prefix + ".{region}.amazonaws.com"}, true
	case FIPS, GovCloudFIPS:
		return Host{Name: a.Prefix + "-fips.{region}.amazonaws.com"}, true
	case China:
		return Host{Name: a.Prefix + ".{region}.amazonaws.com.cn"}, true
	}
	return Host{}, false
}
