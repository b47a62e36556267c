//! What to do at Microsoft before a connection can work.

use plure_domain::area::Endpoint;

use crate::prelude::*;

pub fn folded(kind: Endpoint) -> Html {
    let register = [
        t!(
            "In the Microsoft Entra admin center, open App registrations and register a new app. Its Overview has the directory ID and the client ID."
        ),
        t!("Under Certificates & secrets, make a client secret. Copy its value, not its ID, and note when it expires."),
    ];
    let admit = match kind {
        Endpoint::Bc => [
            t!(
                "Under API permissions, add the application permission API.ReadWrite.All of Dynamics 365 Business Central, and grant admin consent."
            ),
            t!(
                "In Business Central, open Microsoft Entra Applications. Add the client ID, set its state to Enabled and give it permission sets. SUPER is not allowed."
            ),
        ],
        _ => [
            t!(
                "In the Power Platform admin center, open the environment's Settings, then Application users, and add the app."
            ),
            t!("Give that user a security role that covers the tables which agents are to use."),
        ],
    };
    let last = t!("Enter the IDs and the secret in this connection's settings, and test it.");
    let steps = register.into_iter().chain(admit).chain([last]).map(|step| html! { <li>{step}</li> });
    html! {
        <div class="card">
            <details>
                <summary class="font-medium">{t!("How to set up the app in Microsoft Entra")}</summary>
                <div class="stack mt-3">
                    <ol class="guide">{each(steps)}</ol>
                    <p class="hint">{t!("Every call acts as this app, so its permissions are the most that any role or agent can do. Who asked is in the audit log here.")}</p>
                </div>
            </details>
        </div>
    }
}
