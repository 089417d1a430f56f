package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"metastore/internal/config"
)

// credentialFinder looks in the places that the provider classes name. It takes the first that is set up,
// working or not. Only an instance's metadata service must be asked to learn that.
type credentialFinder struct {
	settings config.Values
	limits   s3Limits
	env      awsconfig.EnvConfig
	base     aws.Config
}

func findCredentials(settings config.Values, limits s3Limits) (_ aws.Config, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), limits.request)
	defer cancel()
	f := credentialFinder{settings: settings, limits: limits}
	if f.env, err = awsconfig.NewEnvConfig(); err != nil {
		return aws.Config{}, err
	}
	if f.base, err = f.load(ctx, awsconfig.WithCredentialsProvider(aws.AnonymousCredentials{})); err != nil {
		return aws.Config{}, err
	}
	f.base.Credentials, err = f.firstOf(ctx, config.S3Providers)
	return f.base, err
}

func (f *credentialFinder) load(ctx context.Context, more ...func(*awsconfig.LoadOptions) error) (aws.Config, error) {
	return awsconfig.LoadDefaultConfig(ctx, append(more,
		awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(f.limits.request)),
		awsconfig.WithDefaultRegion(cmp.Or(f.settings.Get(config.S3Region), defaultRegion)),
		awsconfig.WithCredentialsCacheOptions(renewEarly),
		awsconfig.WithLogger(logging.Nop{}))...)
}

func renewEarly(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute }

func cached(provider aws.CredentialsProvider) aws.CredentialsProvider {
	return aws.NewCredentialsCache(provider, renewEarly)
}

func (f *credentialFinder) firstOf(ctx context.Context, list *config.Setting) (aws.CredentialsProvider, error) {
	sources, err := config.CredentialSources(f.settings.Get(list))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list.Name, err)
	}
	for _, source := range sources {
		if source == config.FromRole && list == config.S3RoleProviders {
			return nil, fmt.Errorf("%s names the role's own provider", list.Name)
		}
		if provider, err := f.from(ctx, source); !errors.Is(err, errNoCredentials) {
			return provider, err
		}
	}
	return nil, errNoCredentials
}

func (f *credentialFinder) from(ctx context.Context, source config.CredentialSource) (aws.CredentialsProvider, error) {
	token := f.settings.Get(config.S3SessionToken)
	switch {
	case source == config.FromTemporaryKeys && token != "":
		return f.fromKeys(token)
	case source == config.FromKeys:
		return f.fromKeys("")
	case source == config.FromEnvironment && f.env.Credentials.HasKeys():
		return credentials.StaticCredentialsProvider{Value: f.env.Credentials}, nil
	case source == config.FromProfile:
		return f.fromProfile(ctx)
	case source == config.FromWebIdentity && f.env.WebIdentityTokenFilePath != "":
		return cached(stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(f.base), f.env.RoleARN, stscreds.IdentityTokenFile(f.env.WebIdentityTokenFilePath),
			func(o *stscreds.WebIdentityRoleOptions) { o.RoleSessionName = f.env.RoleSessionName })), nil
	case source == config.FromContainer:
		return f.fromContainer()
	case source == config.FromInstance:
		return ifItAnswers(ctx, cached(ec2rolecreds.New(func(o *ec2rolecreds.Options) { o.Client = imds.NewFromConfig(f.base) })))
	case source == config.FromRole:
		return f.fromRole(ctx)
	case source == config.FromSDKChain:
		return f.fromSDKChain(ctx)
	case source == config.Anonymous:
		return aws.AnonymousCredentials{}, nil
	default:
		return nil, errNoCredentials
	}
}

func keysIn(settings config.Values) (access, secret string) {
	if access, secret = settings.Get(config.S3AccessKey), settings.Get(config.S3SecretKey); access+secret != "" {
		return access, secret
	}
	return settings.Get(config.S3OldAccessKey), settings.Get(config.S3OldSecretKey)
}

func (f *credentialFinder) fromKeys(token string) (aws.CredentialsProvider, error) {
	switch access, secret := keysIn(f.settings); {
	case access == "" && secret == "":
		return nil, errNoCredentials
	case access == "" || secret == "":
		return nil, fmt.Errorf("only one of %s and %s is set", config.S3AccessKey.Name, config.S3SecretKey.Name)
	default:
		return credentials.NewStaticCredentialsProvider(access, secret, token), nil
	}
}

func ifItAnswers(ctx context.Context, provider aws.CredentialsProvider) (aws.CredentialsProvider, error) {
	if _, err := provider.Retrieve(ctx); err != nil {
		return nil, errNoCredentials
	}
	return provider, nil
}

func (f *credentialFinder) fromSDKChain(ctx context.Context) (aws.CredentialsProvider, error) {
	loaded, err := f.load(ctx)
	if err == nil && aws.IsCredentialsProvider(loaded.Credentials, &ec2rolecreds.Provider{}) { // the chain's last resort
		return ifItAnswers(ctx, loaded.Credentials)
	}
	return discreet{loaded.Credentials}, err
}

// fromProfile names the profile, which makes the SDK pass over the environment's keys.
func (f *credentialFinder) fromProfile(ctx context.Context) (aws.CredentialsProvider, error) {
	loaded, err := f.load(ctx, awsconfig.WithSharedConfigProfile(cmp.Or(f.env.SharedConfigProfile, "default")))
	_, missing := errors.AsType[awsconfig.SharedConfigProfileNotExistError](err)
	if missing || aws.IsCredentialsProvider(loaded.Credentials, &ec2rolecreds.Provider{}) || aws.IsCredentialsProvider(loaded.Credentials, &endpointcreds.Provider{}) {
		return nil, errNoCredentials // The profile has none, and the SDK went on down its chain.
	}
	return discreet{loaded.Credentials}, err
}

// fromContainer asks the agent of ECS or EKS.
func (f *credentialFinder) fromContainer() (aws.CredentialsProvider, error) {
	endpoint := f.env.ContainerCredentialsEndpoint
	if path := f.env.ContainerCredentialsRelativePath; path != "" {
		endpoint = "http://169.254.170.2" + path
	}
	if endpoint == "" {
		return nil, errNoCredentials
	}
	return cached(endpointcreds.New(endpoint, func(o *endpointcreds.Options) {
		o.HTTPClient, o.AuthorizationToken = f.base.HTTPClient, f.env.ContainerAuthorizationToken
		if file := os.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); file != "" {
			o.AuthorizationTokenProvider = endpointcreds.TokenProviderFunc(func() (string, error) {
				token, err := os.ReadFile(file)
				return strings.TrimSpace(string(token)), err
			})
		}
	})), nil
}

func (f *credentialFinder) fromRole(ctx context.Context) (aws.CredentialsProvider, error) {
	role := f.settings.Get(config.S3Role)
	if role == "" {
		return nil, fmt.Errorf("AssumedRoleCredentialProvider needs %s", config.S3Role.Name)
	}
	endpoint, endpointErr := endpointURL(f.settings, config.S3RoleEndpoint, true)
	proxy, proxyErr := proxyURL(f.settings)
	if err := errors.Join(endpointErr, proxyErr); err != nil {
		return nil, err
	}
	own, err := f.firstOf(ctx, config.S3RoleProviders)
	if err != nil {
		return nil, err
	}
	client := sts.NewFromConfig(f.base, func(o *sts.Options) {
		o.Credentials, o.HTTPClient, o.BaseEndpoint = own, throughProxy(f.base, proxy), cmp.Or(endpoint, o.BaseEndpoint)
		o.Region = cmp.Or(f.settings.Get(config.S3RoleRegion), regionOf(f.settings.Get(config.S3RoleEndpoint)), o.Region)
	})
	return cached(stscreds.NewAssumeRoleProvider(client, role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = f.settings.Get(config.S3RoleSession), f.settings.Duration(config.S3RoleDuration)
		o.ExternalID, o.Policy = nilIfEmpty(f.settings.Get(config.S3RoleExternalID)), nilIfEmpty(f.settings.Get(config.S3RolePolicy))
	})), nil
}

func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// discreet hides the failure of a profile's credential_process, in which the SDK quotes all that the program printed.
type discreet struct{ aws.CredentialsProvider }

func (d discreet) Retrieve(ctx context.Context) (aws.Credentials, error) {
	found, err := d.CredentialsProvider.Retrieve(ctx)
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		err = errors.New("the credential_process of the AWS profile gave no credentials")
	}
	return found, err
}
