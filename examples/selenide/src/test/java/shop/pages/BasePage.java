package shop.pages;

import static com.codeborne.selenide.Selenide.$;

import com.codeborne.selenide.SelenideElement;

public abstract class BasePage {
    public final SelenideElement heading = $("h1");
    public final SelenideElement status = $("[role=status]");
}
