package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// role is what the name of a key, a variable, a flag or a parameter says of its value.
type role int

const (
	unknown role = iota
	// descriptive names what is no credential, even if it is about one: host, passwordFile, existingSecret.
	descriptive
	// suggestive may name one, or something else: key, auth.
	suggestive
	// secretOrItsName names one, or the Secret or the key that holds one: secret, secretKey.
	secretOrItsName
	credential
)

var (
	nameWords = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	acronym   = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)

	passwordWord = regexp.MustCompile(`(password|passwort|passwd|passphrase|passcode|pass|pwd)$|^(root|admin|bind|db|user)?(pw|pswd)$|^(pin|psk|masterauth)$`)
	tokenWord    = regexp.MustCompile(`token$|(api|access|private|license|master|encryption|auth)key$|^(pat|salt|pepper|bearer)$`)
	secretWord   = regexp.MustCompile(`secret$|secretkey$|^(credentials?|creds)$`)

	// These end a name and add nothing, as in passwordValue.
	fillers = words("value plain plaintext text string raw b base encoded hex hash data content override")
	// These make "key" a credential, as in signingKey.
	kindsOfKey = words("api access private license licence master encryption encrypt signing sign session app application auth client " +
		"shared account admin root hmac jwt fernet cookie crypto aes ssh deploy gossip unseal storage service write subscription routing")
	// These make a name that of a reference, wherever they stand.
	referring = words("existing ref from pull checksum use enable automount mount generate allow require public")
	// These make "secret" the name of a Secret.
	kindsOfSecret = words("tls ssl cert certs certificate ca credentials config env vars extra keystore truststore password passwords")
	// These describe a setting, but after "password" they say whose it is, as in PASSWORD_DB.
	owners     = words("db database user server email registry backend queue")
	suggesting = words("key keys auth authorization authentication cookie license licence signature sig seed jwt otp hmac code " +
		"secrets passwords tokens htpasswd keytab")
	describing = words("name names namespace file files filename path paths dir directory folder location mount volume " +
		"host hosts hostname server servers address addr domain endpoint port ports scheme protocol region zone bucket " +
		"user username login email database db dbname schema table topic queue realm tenant issuer audience scope scopes " +
		"type kind class mode method driver provider backend engine format encoding algorithm encryption version level " +
		"enabled disabled required policy strategy length size complexity count limit ttl timeout interval period seconds " +
		"expiry expiration lifetime duration prefix suffix header field label labels annotations selector sslmode " +
		"image repository registry tag digest uid id environment timezone tz replicas role group")
)

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func wordsOf(name string) []string {
	all := nameWords.FindAllString(acronym.ReplaceAllString(name, "$1 $2"), -1)
	for i, word := range all {
		all[i] = strings.ToLower(word)
	}
	for len(all) > 1 && fillers[all[len(all)-1]] {
		all = all[:len(all)-1]
	}
	return all
}

func isPasswordWord(word string) bool {
	return passwordWord.MatchString(word) && word != "bypass" && word != "compass"
}

func isCredentialWord(word string) bool {
	return isPasswordWord(word) || tokenWord.MatchString(word) || secretWord.MatchString(word)
}

// roles remembers the role of each name, since a chart and its logs use the same few again and again.
var roles sync.Map

func roleOf(name string) role {
	known, found := roles.Load(name)
	if !found {
		known, _ = roles.LoadOrStore(strings.Clone(name), findRole(name))
	}
	return known.(role)
}

func findRole(name string) role {
	all := wordsOf(name)
	if len(all) == 0 {
		return unknown
	}
	last, before := all[len(all)-1], ""
	if len(all) > 1 {
		before = all[len(all)-2]
	}
	refers := slices.ContainsFunc(all, func(word string) bool { return referring[word] })
	switch {
	case last == "pass" && (before == "proxy" || strings.HasSuffix(before, "gi")): // NGINX's directives
		return descriptive
	case isPasswordWord(last):
		return credential
	case before == "erlang" && last == "cookie", strings.HasPrefix(before, "redis") && last == "auth":
		return credential
	case last == "id" && before == "secret", owners[last] && !refers && slices.ContainsFunc(all, isPasswordWord):
		return secretOrItsName
	case describing[last], last == "secret" && kindsOfSecret[before]:
		return descriptive
	case tokenWord.MatchString(last), last == "key" && kindsOfKey[before] && !refers:
		return credential
	case refers:
		return descriptive
	case secretWord.MatchString(last), last == "key" && before == "secret":
		return secretOrItsName
	case last != "key" && last != "keys" && slices.ContainsFunc(all, isPasswordWord):
		return secretOrItsName
	case suggesting[last], slices.ContainsFunc(all, isCredentialWord):
		return suggestive
	}
	return unknown
}

// hints holds a part of every name that may be a credential's. Most names have none, and are not taken apart.
var hints = []string{
	"pass", "pw", "psw", "pin", "psk", "auth", "token", "key", "pat", "salt", "pepper", "bearer", "secret", "cred", "cookie", "licen", "sig",
	"seed", "jwt", "otp", "hmac", "code",
}

func mayNameCredential(name string) bool {
	const longest = 120
	if len(name) > longest {
		return false
	}
	name = strings.ToLower(name)
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(name, hint) })
}

// NamesCredential reports whether a key, a variable or a flag is named as one that holds a credential.
func NamesCredential(name string) bool {
	return mayNameCredential(name) && roleOf(name) >= secretOrItsName
}

// Describes reports whether a key is named as one that holds no credential, such as host or passwordFile.
func Describes(name string) bool { return roleOf(name) == descriptive }

// gradeByName judges a value by its own name.
func gradeByName(name, value string) grade {
	if !mayNameCredential(name) || isBlank(value) || reference.MatchString(value) {
		return harmless
	}
	switch role := roleOf(name); {
	case role == credential:
		return certain
	case role == secretOrItsName:
		return likely
	case role == suggestive && (LooksSecret(value) || isLogin(name, value)):
		return likely
	}
	return harmless
}

var userAndPassword = regexp.MustCompile(`^\w[\w.-]*[:/]([^\s/][^\s]*)$`)

// isLogin reports whether a setting such as BASIC_AUTH holds a user and a password.
func isLogin(name, value string) bool {
	return strings.HasSuffix(strings.ToLower(name), "auth") && userAndPassword.MatchString(value)
}

// LooksSecret reports whether a value is unlike a name or a word.
// It leaves out a URL, a file's text and an expression, whose credentials are found by their place.
func LooksSecret(value string) bool {
	if strings.Contains(value, "://") || strings.ContainsAny(value, " \n") || compoundName.MatchString(value) {
		return false
	}
	const longNumber = 6
	return IsOpaque(value) || len(value) >= longNumber && (!nameLike.MatchString(value) || isNumber(value))
}
