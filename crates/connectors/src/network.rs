//! Which addresses the server may call on someone else's word.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::{Arc, LazyLock},
};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

/// IANA's special-purpose registries, multicast, and Azure's host address, which only looks public.
const NOT_PUBLIC: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 \
    172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 \
    203.0.113.0/24 224.0.0.0/3 \
    ::/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/2 8000::/1";

/// The public internet, and the private ranges that the operator has named.
#[derive(Clone, Debug, Default)]
pub struct Networks(Arc<[IpNet]>);

impl Networks {
    pub fn public_and(private: &[IpNet]) -> Self {
        Self(private.into())
    }

    /// For an address that the operator chose, which may be a private one.
    pub fn all() -> Self {
        Self::public_and(&[Ipv4Net::default().into(), Ipv6Net::default().into()])
    }

    pub fn include(&self, address: IpAddr) -> bool {
        static RANGES: LazyLock<Vec<IpNet>> =
            LazyLock::new(|| NOT_PUBLIC.split(' ').map(|range| range.parse().expect("a range")).collect());
        let address = unwrapped(address);
        let is_in = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address));
        is_in(&self.0) || !is_in(&RANGES)
    }
}

/// An IPv4 address inside an IPv6 one, mapped or by NAT64, is judged as itself.
fn unwrapped(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            Ipv4Addr::from_bits(v6.to_bits() as u32).into()
        }
        _ => address.to_canonical(),
    }
}
