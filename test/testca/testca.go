// Package testca issues certificates for tests.
package testca

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"testing"
	"time"
)

// Authority is a certificate authority that lives as long as a test.
type Authority struct {
	t           testing.TB
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// New returns an authority with a fresh key.
func New(t testing.TB) *Authority {
	a := &Authority{t: t}
	a.certificate, a.key = a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	return a
}

// Issue returns the data of a Secret as cert-manager writes it.
func (a *Authority) Issue(commonName string, hosts ...string) map[string][]byte {
	certificate, key := a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: commonName}, DNSNames: hosts, KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	})
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	a.must(err)
	return map[string][]byte{
		"ca.crt":  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw}),
		"tls.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}),
		"tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}),
	}
}

// Client returns the settings of a client that has a certificate, and expects one for the host.
func (a *Authority) Client(host string) *tls.Config {
	issued := a.Issue("client")
	pair, err := tls.X509KeyPair(issued["tls.crt"], issued["tls.key"])
	a.must(err)
	roots := x509.NewCertPool()
	roots.AddCert(a.certificate)
	return &tls.Config{RootCAs: roots, ServerName: host, Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
}

func (a *Authority) sign(template *x509.Certificate) (*x509.Certificate, *ecdsa.PrivateKey) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	a.must(err)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	issuer, issuerKey := a.certificate, a.key
	if issuer == nil {
		issuer, issuerKey = template, key
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, issuer, &key.PublicKey, issuerKey)
	a.must(err)
	certificate, err := x509.ParseCertificate(encoded)
	a.must(err)
	return certificate, key
}

func (a *Authority) must(err error) {
	if err != nil {
		a.t.Fatal(err)
	}
}
