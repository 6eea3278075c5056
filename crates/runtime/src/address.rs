//! URLs as messages and files may show them.

/// A URL without its user, its password and its query, any of which may be a secret.
///
/// It works on the text, because a URL that does not parse is the likeliest to be in a message.
pub fn redact_url(url: &str) -> String {
    let slashes = ['/', '\\'];
    let after_scheme = url.split_once(':').map(|it| it.1).filter(|it| it.starts_with(slashes));
    let rest = after_scheme.unwrap_or(url).trim_start_matches(slashes);
    let scheme = &url[..url.len() - rest.len()];
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    // What is no port is the start of a password with an unescaped `/`, `?` or `#`.
    let is_cut_short = !host.ends_with(']')
        && host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let user_end = if is_cut_short { rest } else { authority }.rfind('@').map_or(0, |at| at + 1);
    let rest = &rest[user_end..];
    match rest.find(['?', '#']) {
        Some(at) => format!("{scheme}{}...", &rest[..=at]),
        None => [scheme, rest].concat(),
    }
}
