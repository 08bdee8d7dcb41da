//! The page's icons, as inline SVG. Each state has a shape of its own, so that colour is never the only sign.

use maud::{Markup, html};

#[derive(Clone, Copy)]
pub enum Icon {
    Logo,
    Check,
    Arrow,
    Circle,
    Warning,
    Cross,
    Pause,
    Question,
}

/// It is hidden from screen readers, so the words beside it must say the same.
pub fn render(icon: Icon) -> Markup {
    let path = match icon {
        Icon::Logo => "M8 1.5 14 8.5H10.5V14.5H5.5V8.5H2Z",
        Icon::Check => "M3 8.5 6.5 12 13 4.5",
        Icon::Arrow => "M2.5 8H13M9 4l4 4-4 4",
        Icon::Circle => "M8 3.5a4.5 4.5 0 1 0 .01 0",
        Icon::Warning => "M8 2 15 14H1ZM8 6.5V9.5M8 11.7V12",
        Icon::Cross => "M4 4l8 8M12 4l-8 8",
        Icon::Pause => "M5.5 3.5v9M10.5 3.5v9",
        Icon::Question => "M5 5.5a3 3 0 1 1 4.5 2.6C8.5 8.7 8 9.2 8 10.2M8 13.2v.1",
    };
    html! { svg.icon viewBox="0 0 16 16" aria-hidden="true" { path d=(path) {} } }
}
