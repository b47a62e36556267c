//! Getting in and out: the start page, signing in, and the first account.

use axum::response::{IntoResponse, Redirect};
use plure_domain::{
    people::{NAME_LIMIT, PASSWORD_MINIMUM},
    tenant::NewTenant,
};
use plure_service::{
    Account,
    accounts::{self, NewAccount},
    second_factor, sessions,
};

use crate::{paths::Paths, prelude::*, ui::frame::THEME_COOKIE};

/// Carries a form that was sent after its sign-in had expired, through the sign-in page and back.
pub const RESUME: &str = "resume";
const ELSEWHERE: &str = "elsewhere";
const YEAR_IN_SECONDS: i64 = 365 * 24 * 60 * 60;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new(paths::START, start),
        Screen::new(paths::LOGIN, show_sign_in)
            .action("sign_in", sign_in)
            .action("code", pass_code)
            .action("give_up", give_up),
        Screen::new(paths::LOGOUT, go_to_start).action("sign_out", sign_out),
        Screen::new(paths::THEME, go_to_start).action("choose", choose_theme),
        Screen::new("/setup/{token}", show_set_up).action("set_up", set_up),
    ]
}

async fn start(account: Account, _: Visit) -> Result<Reply> {
    let first = account.open_tenants().chain(account.gated_tenants().map(|(tenant, _)| tenant)).next();
    Ok(Reply::redirect(&match first {
        Some(tenant) => Paths::of(&tenant.slug).home(),
        None if account.is_staff() => paths::PLATFORM.to_owned(),
        None => paths::ACCOUNT.to_owned(),
    }))
}

async fn go_to_start(_: (), _: Visit) -> Result<Reply> {
    Ok(Reply::redirect(paths::START))
}

async fn show_sign_in(_: (), visit: Visit) -> Result<Reply> {
    if !accounts::any_exist(visit.service()).await? {
        return visit.page(|| {
            let text = t!("There are no accounts yet. Open the set-up link that the server printed when it started.");
            Page::new(t!("Set up the Admin Center"), html! { <p>{text}</p> })
        });
    }
    let next = if visit.form().has("next") { visit.form() } else { &visit.query }.get("next");
    let awaits_code = sessions::awaits_code(visit.service(), &visit.session).await?;
    let page = if awaits_code { code_page } else { sign_in_page };
    visit.page(|| page(next, visit.form().get(RESUME)))
}

fn code_page(next: &str, resume: &str) -> Page {
    let (form, way_out) = (Form::new("code"), Form::new("give_up"));
    let hint = t!("If you have lost the app, enter one of your recovery codes.");
    let fields = html! {
        {(!resume.is_empty()).then(|| form.hidden(RESUME, resume))}
        {form.hidden("next", next)}
        {form.text("code", t!("Code"), "").autocomplete("one-time-code").monospace().hint(hint).focused()}
        {button(t!("Sign in")).primary()}
    };
    let back = way_out.wrap(html! { {way_out.hidden("next", next)}{button(t!("Use another account")).quiet()} });
    Page::new(t!("Enter your code"), html! { {form.wrap(fields)}{back} }).lead(t!("Your authenticator app shows it."))
}

/// The sign-in page in answer to a form, holding what was typed there.
pub fn expired(visit: &Visit, typed: Fields) -> Result<Reply> {
    visit.page(|| sign_in_page(&visit.url(), &typed.without_passwords().encode()))
}

fn sign_in_page(next: &str, resume: &str) -> Page {
    let form = Form::new("sign_in").posting_to(paths::LOGIN);
    let carried = (!resume.is_empty()).then(|| {
        let notice = t!("Your sign-in has expired. Sign in again, and what you typed will still be there.");
        html! { {banner(Tone::Warning, notice)}{form.hidden(RESUME, resume)} }
    });
    let body = form.wrap(html! {
        {carried}
        {form.hidden("next", next)}
        {form.input("email", "email", t!("Email"), "").autocomplete("username").focused()}
        {form.password("password", t!("Password"), "current-password")}
        {button(t!("Sign in")).primary()}
        <p class="text-center">{link(t!("Forgot your password?"), paths::FORGOT_PASSWORD)}</p>
        {sign_on(next, resume)}
    });
    Page::new(t!("Sign in"), body)
}

/// What was typed cannot go to the provider and back, so it waits in this tab.
fn sign_on(next: &str, resume: &str) -> Html {
    let url = paths::choose_sign_on(next);
    if resume.is_empty() {
        return link_button(t!("Use single sign-on"), url).icon(lu::LuKeyRound).html();
    }
    html! {
        <p class="text-center"><a href=url target="_blank">{t!("Or use single sign-on in a new tab")}</a></p>
        {button(t!("I have signed in there")).intent(ELSEWHERE)}
    }
}

async fn sign_in(_: (), visit: Visit) -> Result<Done> {
    let form = visit.form();
    if form.intent() == ELSEWHERE {
        return Ok(if visit.account.is_some() { onward(form) } else { Done::Again });
    }
    let account = accounts::sign_in(visit.service(), form.get("email"), &form.secret("password"), visit.from).await?;
    sessions::start(&visit.session, &account, &visit.user_agent).await?;
    Ok(match account.has_second_factor() {
        false => onward(form),
        true if form.has(RESUME) => {
            visit.note_form_is_shown();
            Done::Again
        }
        true => Done::quietly_to(paths::login(form.get("next"))),
    })
}

async fn pass_code(_: (), visit: Visit) -> Result<Done> {
    // Another tab may have passed it already.
    if visit.account.is_none() {
        second_factor::pass(visit.service(), &visit.session, visit.form().get("code")).await?;
    }
    Ok(onward(visit.form()))
}

async fn give_up(_: (), visit: Visit) -> Result<Done> {
    sessions::end(&visit.session).await?;
    Ok(Done::quietly_to(paths::login(visit.form().get("next"))))
}

fn onward(form: &Fields) -> Done {
    let next = paths::local_or_start(form.get("next"));
    // 307 has the browser send this form again, to the page that will unpack it.
    match form.has(RESUME) {
        true => Done::Reply(Reply::Other(Redirect::temporary(next).into_response())),
        false => Done::quietly_to(next),
    }
}

async fn sign_out(_: (), visit: Visit) -> Result<Done> {
    sessions::end(&visit.session).await?;
    Ok(Done::to(paths::LOGIN, msg!("You are signed out.")))
}

async fn choose_theme(_: (), visit: Visit) -> Result<Done> {
    let cookie = match visit.form().get("theme") {
        theme @ ("light" | "dark") => visit.set_cookie(THEME_COOKIE, theme, YEAR_IN_SECONDS),
        _ => visit.set_cookie(THEME_COOKIE, "", 0),
    };
    let back = Redirect::to(paths::local_or_start(visit.form().get("next")));
    Ok(Done::Reply(Reply::Other((cookie, back).into_response())))
}

async fn show_set_up(_: (), visit: Visit) -> Result<Reply> {
    accounts::check_setup_token(visit.service(), &visit.param::<String>("token")?).await?;
    visit.page(|| {
        let form = Form::new("set_up");
        let body = form.wrap(html! {
            {form.text("name", t!("Your name"), "").limit(NAME_LIMIT).autocomplete("name").focused()}
            {form.input("email", "email", t!("Email"), "").autocomplete("username")}
            {form.password("password", t!("Password"), "new-password")
                .hint(t!("At least {count} characters.", count = PASSWORD_MINIMUM))}
            {form.text("tenant_name", t!("Company"), "").autocomplete("organization").hint(t!("It becomes your first tenant."))}
            {form.text("slug", t!("Short name in links"), "").hint(t!("Optional. If empty, it is made from the company's name."))}
            {button(t!("Create the account")).primary()}
        });
        Page::new(t!("Set up the Admin Center"), body)
            .lead(t!("This first account runs the platform and administers the first tenant."))
    })
}

async fn set_up(_: (), visit: Visit) -> Result<Done> {
    let (form, token) = (visit.form(), visit.param::<String>("token")?);
    let account = NewAccount { name: form.text("name"), email: form.text("email"), password: form.secret("password") };
    let tenant = NewTenant { name: form.text("tenant_name"), slug: form.text("slug") };
    let account = accounts::set_up(visit.service(), &token, account, tenant).await?;
    sessions::start(&visit.session, &account, &visit.user_agent).await?;
    Ok(Done::to(paths::START, msg!("The Admin Center is ready.")))
}
