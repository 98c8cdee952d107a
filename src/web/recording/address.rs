//! What stays the same in an address from run to run.

use crate::base::text::regex;
use url::{Host, Url};

/// The domain that one owner has, so that `api.shop.co.uk` is the application's and `ads.co.uk` is not.
pub fn site(url: &str) -> Option<String> {
    Some(match Url::parse(url).ok()?.host()? {
        Host::Domain(name) => psl::domain_str(name).unwrap_or(name).to_owned(),
        numeric => numeric.to_string(),
    })
}

/// The path of an address without what changes between runs: host, port, query and ids.
pub fn route(url: &str) -> String {
    let address = regex!(r"^(?:[a-z]+://[^/]*)?([^?#]*)[^#]*(?:#!?(/[^?]*))?").captures(url);
    let path = address
        .map(|parts| format!("{}{}", &parts[1], parts.get(2).map_or("", |hash| hash.as_str())))
        .unwrap_or_default();
    let is_id = |segment: &str| {
        regex!(r"^\d+$|\d{3}|^[0-9a-fA-F-]{12,}$|^[\w-]{20,}=*$").is_match(segment)
            && segment.contains(char::is_numeric)
    };
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    format!("/{}", segments.map(|segment| if is_id(segment) { ":id" } else { segment }).collect::<Vec<_>>().join("/"))
}

/// Whether one route is the other under a new prefix or version, as `/api/v2/login` is `/api/login`.
pub fn is_moved(old: &str, new: &str) -> bool {
    let [old, new] =
        [old, new].map(|route| route.split('/').filter(|part| !regex!(r"^v\d+$").is_match(part)).collect::<Vec<_>>());
    let (short, long) = if old.len() <= new.len() { (&old, &new) } else { (&new, &old) };
    let mut rest = long.iter();
    old.last() == new.last() && short.iter().all(|part| rest.any(|own| own == part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_one_site_only_under_one_owners_domain() {
        let is_one = |a: &str, b: &str| site(&format!("https://{a}/x")) == site(&format!("http://{b}:8080"));
        assert!(is_one("www.shop.co.uk", "api.shop.co.uk") && is_one("shop.test", "api.shop.test"));
        assert!(is_one("localhost", "localhost") && is_one("[::1]", "[::1]"));
        assert!(!is_one("shop.co.uk", "ads.co.uk") && !is_one("10.1.0.1", "127.0.0.1"));
    }

    #[test]
    fn a_route_survives_a_new_host_port_or_id() {
        assert_eq!(route("http://127.0.0.1:4310/v2/orders/17/edit/?tab=1"), "/v2/orders/:id/edit");
        assert_eq!(route("https://qa.test/v2/orders/9b2c1f0e-77aa-4c1d-9f00-aa11bb22cc33/edit"), "/v2/orders/:id/edit");
        assert_eq!(route("https://qa.test/?x=1#/cart/3"), "/cart/:id");
    }

    #[test]
    fn a_route_may_move_but_not_change_its_subject_or_its_verb() {
        assert!(super::is_moved("/api/v1/login", "/api/v2/auth/login"));
        assert!(!super::is_moved("/orders/:id/cancel", "/plans/:id/cancel"));
        assert!(!super::is_moved("/orders/:id", "/orders/:id/delete"));
    }
}
